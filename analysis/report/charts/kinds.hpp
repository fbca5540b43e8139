#pragma once

#include <string>
#include <vector>

#include "analysis/report/charts/charts.hpp"
#include "analysis/report/report.hpp"

namespace cotenant::analysis {

// The kinds of chart. One that would say nothing has no data.

/// Some measured points, for one tenant.
struct panel {
  std::vector<std::size_t> points;
  std::size_t tenant = 0;
  std::string where;
};

inline std::string caption_at(const std::string& what, const std::string& where) {
  return where.empty() ? what : what + " (" + where + ')';
}

/// Whether an axis with these values should be logarithmic.
inline bool spans_decades(const chart& drawn) {
  const interval extent = extent_of(drawn);
  return extent.low > 0 && extent.high > 30 * extent.low;
}

/// The percentile that a target is about. Null if it was not measured.
std::optional<mark> percentile_mark(const tenant_summary& stats, const latency_target& target);
/// A chart of that percentile with the target's line, and without data.
chart percentile_chart(const std::string& name, const latency_target& target);

// sweeps.cpp
chart speed_chart(const analysis::report& report, const panel& at);
chart tail_chart(const analysis::report& report, const panel& at);
/// The tenant's targets for the p99 at these points.
std::vector<level> target_levels(const analysis::report& report, const panel& at);

/// For each of the tenant's targets for another percentile than the latency's p99.
std::vector<chart> target_charts(const analysis::report& report, const panel& at);

// searches.cpp
/// For each target of a `rate max`: its percentile at the rates that were tried.
std::vector<chart> search_charts(const analysis::report& report, std::size_t index);

// breakdowns.cpp
chart distribution_chart(const analysis::report& report, const panel& at);
chart shares_chart(const analysis::report& report, const panel& at);
chart blame_chart(const analysis::report& report);

// gpus.cpp
std::vector<chart> gpu_charts(const analysis::report& report, const placement_outcome& outcome);

// timelines.cpp
chart timeline_chart(const timeline& recorded, const occupancy& used, int workers,
                     const std::string& where);

}  // namespace cotenant::analysis
