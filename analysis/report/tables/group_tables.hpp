#pragma once

// The figures of workers that complete each query together. Each table has no rows where there is
// nothing to show.

#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// The time of an all-reduce, and its bandwidths.
table all_reduce_table(const analysis::report& report);

/// How much the ranks idle, which is the slowest, and the gain over the unsplit work.
table rank_table(const analysis::report& report);

}  // namespace cotenant::analysis
