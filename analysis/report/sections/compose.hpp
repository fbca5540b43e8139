#pragma once

#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

namespace cotenant {

/// For a terminal or a paper: the setup, the tables, and then what they show.
document compose_tables(const report& analysed);

/// For a reader who was not there: conclusions first, then `figures`, tables and provenance.
document compose_page(const report& analysed, const block& figures);

}  // namespace cotenant
