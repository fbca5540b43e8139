#pragma once

#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// For a terminal or a paper: the setup, the tables, and then what they show.
document compose_tables(const analysis::report& report);

/// For a reader who was not there: conclusions first, then `figures`, tables and provenance.
document compose_page(const analysis::report& report, const block& figures);

}  // namespace cotenant::analysis
