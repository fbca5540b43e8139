#pragma once

#include <vector>

#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// The best of the settings that each search tried. Empty if there was none.
std::vector<table> search_tables(const analysis::report& report);

/// What to deploy, for each search.
std::vector<block> tuning_advice(const analysis::report& report);

}  // namespace cotenant::analysis
