#pragma once

#include <span>
#include <vector>

#include "analysis/statistics/comparison.hpp"

namespace cotenant::analysis {

/// A figure of a comparison for which a loss is not ruled out.
struct gate_miss {
  comparison compared;
  bool is_proven = false;  ///< Otherwise there are too few trials to tell.
};

/// Holds the comparisons to a tolerated loss, such as 0.05. Unless a request names its metric, the
/// other figures that matter to its workload are held to it too, and so are the errors.
std::vector<gate_miss> gate_misses(std::span<const comparison> comparisons,
                                   std::span<const point_summary> points, double tolerated_loss);

}  // namespace cotenant::analysis
