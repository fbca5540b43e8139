#pragma once

#include <string>
#include <vector>

#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// Why one tenant's latencies, or the verdict on its target, are not to be taken as they stand.
std::vector<std::string> verdict_cautions(const point_summary& summary, std::size_t tenant);

}  // namespace cotenant::analysis
