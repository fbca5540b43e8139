#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/figures/figure_spec.hpp"
#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {

/// "5,540 ± 40", "1.57 [1.55, 1.59]", "97%", "over 27.8", or "-".
std::string figure_text(const figure_spec& figure, const figure_value& found);

/// "27.8", or "over 27.8" for a lower bound.
inline std::string p99_cell(const tenant_summary& stats) {
  if (stats.predicted && stats.p99_ci95 && !stats.p99_is_lower_bound()) {
    return range_text(stats.p99_ms().value_or(0), *stats.p99_ci95);
  }
  return lower_bound_text(stats.p99_ms(), stats.p99_is_lower_bound());
}

/// The percentile that a target is about, in ms. A wait in the queue lengthens no gap.
figure_value percentile_of(const tenant_summary& stats, const latency_target& target);

/// A throughput that follows a given rate has no interval, which would show only how the arrivals
/// fell.
std::string throughput_cell(const tenant_summary& stats, const std::optional<estimate>& value);

/// An entry of a table, with the column that it stands in. A column in which every text is empty or
/// "-" is not shown.
struct cell {
  std::string heading;
  std::string text;
  std::string banner;
  bool numeric = true;
};

using table_row = std::vector<cell>;

inline cell text_cell(const std::string& heading, std::string_view text) {
  return {.heading = heading, .text = std::string{text}, .numeric = false};
}

std::string heading_of(const figure_spec& figure);
cell figure_cell(std::string_view key, const figure_subject& of, const std::string& banner = "");

/// A cell for each thing that varies.
table_row labels_of(const analysis::design& design, std::size_t point);

/// The first row gives the table its columns, and all others must have the same.
void add_row(table& to, table_row labels, const table_row& cells);

/// One tenant of a point.
struct tenant_row : figure_subject {
  std::size_t point_index;
  std::size_t tenant_index;
  table_row labels;  ///< What varies, and the tenant's name.
};

/// The names are left out where no point has several tenants, unless they are `always_named`.
std::vector<tenant_row> tenants_at(const analysis::report& report,
                                   const std::vector<std::size_t>& points,
                                   bool always_named = false);

inline std::vector<tenant_row> measured_tenants(const analysis::report& report,
                                                bool always_named = false) {
  return tenants_at(report, report.measured_points(), always_named);
}

}  // namespace cotenant::analysis
