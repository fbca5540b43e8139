#pragma once

#include <string>

#include "analysis/causes/attribution.hpp"
#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

namespace cotenant::analysis {

// A table has no rows if there is nothing of its kind to show.

// worker_table.cpp and tables.cpp

/// One point: a row for each worker, and their total.
table worker_table(const point_summary& summary);

/// A row for each point, or for each tenant of each point.
table point_table(const analysis::report& report);

/// QPS with the main axis down and another across. It takes two things that vary.
table pivot_table(const analysis::report& report);

table comparison_table(const analysis::report& report);

/// What a comparison's two points are called, and what they have in common.
struct arm_names {
  std::string baseline;
  std::string candidate;
  std::string where;
  std::string place;  ///< The same as a sentence says it, and without the tenant.

  /// "custom against default at procs 4".
  [[nodiscard]] std::string text() const {
    return candidate + " against " + baseline + (where.empty() ? "" : " at " + where);
  }
};

arm_names arms_of(const analysis::report& report, const comparison& compared);

// outcome_table.cpp

/// Each tenant's speed, latency and verdict, where there are rates, targets or several tenants.
table outcome_table(const analysis::report& report);

// tenant_tables.cpp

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

// program_tables.cpp

/// The time of a run, runs an hour, and the slowdown against one copy.
table job_table(const analysis::report& report);

table score_table(const analysis::report& report);

table token_table(const analysis::report& report);

/// The requests that got no good answer, by cause.
table error_table(const analysis::report& report);

// group_tables.cpp

/// The time of an all-reduce, and its bandwidths.
table all_reduce_table(const analysis::report& report);

/// How much the ranks idle, which is the slowest, and the gain over the unsplit work.
table rank_table(const analysis::report& report);

// observed_tables.cpp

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

// placement_tables.cpp

/// The GPUs, their services and batch work, and the settings of their replicas.
std::vector<table> placement_tables(const analysis::report& report,
                                    const placement_outcome& outcome);

}  // namespace cotenant::analysis
