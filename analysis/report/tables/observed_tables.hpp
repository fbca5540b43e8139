#pragma once

// What the observer and the device's sensors saw. Each has no rows where there is nothing to show.

#include <string>

#include "analysis/causes/attribution.hpp"
#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// Each tenant's kernels, copies and waits for one query.
table query_table(const analysis::report& report);

/// The kernels that take most of a tenant's time, where a report has one point.
table kernel_table(const analysis::report& report);

/// How full the device was, and how much room that leaves.
table activity_table(const analysis::report& report);

/// The time that each tenant loses in company, by neighbour and cause.
table blame_table(const analysis::report& report);

/// "bert (time-sliced)".
std::string blame_label(const blame_entry& entry, const model::scenario& scenario);

}  // namespace cotenant::analysis
