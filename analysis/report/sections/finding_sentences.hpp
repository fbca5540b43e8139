#pragma once

#include <string>
#include <vector>

#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// What limits the points, in words: every finding for one point. For several, each tested finding,
/// and the clearest example of each main cause with the other points that have that cause.
std::vector<std::string> finding_sentences(const analysis::report& report);

/// "link-saturated (94%)": a tenant's main finding, and its share of the time or of its ceiling.
std::string limit_text(const std::vector<finding>& findings, std::size_t tenant);

}  // namespace cotenant::analysis
