#pragma once

#include <string>
#include <vector>

#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// The answer, in at most five sentences. The tables have the rest.
std::vector<std::string> conclusions_of(const analysis::report& report);

}  // namespace cotenant::analysis
