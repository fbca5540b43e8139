// The figures of programs that are run as they are. Each has no rows where there is nothing to
// show.
#pragma once

#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// The time of a run, runs an hour, and the slowdown against one copy.
table job_table(const analysis::report& report);

table score_table(const analysis::report& report);

table token_table(const analysis::report& report);

/// The requests that got no good answer, by cause.
table error_table(const analysis::report& report);

}  // namespace cotenant::analysis
