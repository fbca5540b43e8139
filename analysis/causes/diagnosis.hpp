#pragma once

#include <span>
#include <vector>

#include "analysis/causes/finding.hpp"
#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// What limits a point, the main cause first, with what its experiments showed. `points` are the
/// summaries of all of the results' points.
std::vector<finding> diagnose(const point_summary& summary, const run_header& run,
                              std::span<const point_summary> points);

}  // namespace cotenant::analysis
