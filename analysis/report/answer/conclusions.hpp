#pragma once

#include <string>
#include <vector>

#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// "[procs 4] sentence", or just the sentence if it holds everywhere.
std::string at_place(const std::string& where, const std::string& sentence);

/// Names some of a design's points in few words. Empty for all of them.
std::string places_text(const analysis::design& design, const std::vector<std::size_t>& points);

/// What the measurements show, in a few sentences.
std::vector<std::string> conclusions_of(const analysis::report& report);

/// Points without figures, with their reasons, and the cautions, each with where it applies.
std::vector<std::string> remarks_on(const analysis::report& report);

}  // namespace cotenant::analysis
