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

}  // namespace cotenant::analysis
