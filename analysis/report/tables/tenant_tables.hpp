#pragma once

#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

// Each has no rows where there is nothing of its kind to show.
namespace cotenant::analysis {

/// Each tenant alone and in company.
table slowdown_table(const analysis::report& report);

/// Offered against achieved rates, and latency against its target.
table load_table(const analysis::report& report);

/// Where there are too many kinds of work for the conclusions to name the best of each.
table best_point_table(const analysis::report& report);

/// The targets other than slo-p99, and whether each is met.
table other_target_table(const analysis::report& report);

/// Totals for tenants that use several devices.
table device_table(const analysis::report& report);

}  // namespace cotenant::analysis
