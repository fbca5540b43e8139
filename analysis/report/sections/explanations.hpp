#pragma once

#include <string>
#include <vector>

#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// What limits the points, in words: every finding for one point, and one example of each for
/// several.
std::vector<std::string> finding_sentences(const analysis::report& report);

/// "link-saturated 94%": a tenant's main finding, and its share of the time or of its ceiling.
std::string limit_text(const std::vector<finding>& findings, std::size_t tenant);

table probe_table(const device_probe& probe);

/// How busy the engines were in each timeline. It has no rows if there is none.
table occupancy_table(const analysis::report& report);

}  // namespace cotenant::analysis
