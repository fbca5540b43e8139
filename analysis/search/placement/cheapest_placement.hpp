#pragma once

#include "analysis/search/placement/earlier_placement.hpp"

namespace cotenant::analysis {

struct found_placement {
  std::vector<numbered_plan> gpus;
  std::vector<unplaced_tenant> unplaced;
  std::vector<int> dedicated_counts;
  int lower_bound = 0;
};

/// The cheapest GPUs that it finds on which every service passes. It keeps replicas where `earlier`
/// has them unless they miss there, or the GPUs would not suffice.
found_placement cheapest_placement(plan_judge& judge,
                                   const std::vector<numbered_plan>& earlier = {});

/// For each seat: the factor on all the GPU's rates at which it is likely to miss a target. Null
/// for batch work, and if it bears a hundred times its rate.
std::vector<std::optional<double>> breaking_growths(plan_judge& judge, const gpu_plan& plan);

}  // namespace cotenant::analysis
