#pragma once

#include <string>
#include <vector>

#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// What a reader must know before quoting a point: thin samples, and whatever was granted other
/// than as asked. One sentence each.
std::vector<std::string> cautions_for(const point_summary& summary);

}  // namespace cotenant::analysis
