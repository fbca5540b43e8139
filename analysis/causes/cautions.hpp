#pragma once

#include <string>
#include <vector>

#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// What a reader must know before quoting a point: thin samples, and whatever was granted other
/// than as asked. One sentence each.
std::vector<std::string> cautions_for(const point_summary& summary);

/// What a run's file holds from a later release, and the report therefore leaves out.
std::vector<std::string> later_release_notes(const run_header& run);

}  // namespace cotenant::analysis
