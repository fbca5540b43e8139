#pragma once

#include <string>
#include <vector>

#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// Points without figures, with their reasons, and the cautions, each with where it applies.
std::vector<std::string> remarks_on(const analysis::report& report);

}  // namespace cotenant::analysis
