#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/tables/cells.hpp"
#include "analysis/report/tables/tables.hpp"
#include "analysis/report/wording/wording.hpp"
#include "analysis/runs/choosing/rating.hpp"

namespace cotenant::analysis {
namespace {

using percentile = std::pair<latency_kind, double>;

std::string outcome_of(const tenant_row& of) {
  const tenant_summary& stats = of.summary();
  const model::settings settings = of.settings();
  if (!of.point.measured()) {
    return std::string{name_of(of.point.status)};
  }
  if (stats.falls_behind()) {
    return stats.overloaded() ? "overloaded" : "errors";
  }
  const auto met = meets_needs(of.point, of.tenant_index);
  if (settings.has_target() || met != true) {
    return std::string{verdict_name(met)};
  }
  return settings.paced() && !settings.idle() ? "keeps up" : "";
}

/// The tenant's figure for a percentile, and its target for that.
table_row percentile_cells(const tenant_row& of, const percentile& shown) {
  const tenant_summary& stats = of.summary();
  const latency_target figure{.kind = shown.first, .percent = shown.second};
  const figure_value found = percentile_of(stats, figure);
  const std::string text = shown == percentile{latency_kind{}, 99}
                               ? p99_cell(stats)
                               : lower_bound_text(found.value, found.is_lower_bound);
  std::string limit;
  for (const latency_target& each : of.settings().latency_targets()) {
    if (percentile{each.kind, each.percent} == shown) {
      limit = fmt::format("{:g}", each.limit_ms());
    }
  }
  return {{percentile_name(figure) + " ms", text}, {"target ms", limit}};
}

}  // namespace

table outcome_table(const analysis::report& report) {
  const std::vector<tenant_row> rows = tenants_at(report, report.design.points);
  std::set<percentile> percentiles{{latency_kind{}, 99}};
  bool is_needed = false;
  for (const tenant_row& of : rows) {
    const model::settings settings = of.settings();
    is_needed |= settings.paced() || settings.has_target() || of.point.tenants.size() > 1;
    for (const latency_target& each : settings.latency_targets()) {
      percentiles.emplace(each.kind, each.percent);
    }
  }
  table result;
  if (!is_needed) {
    return result;
  }
  for (const tenant_row& of : rows) {
    const tenant_summary& stats = of.summary();
    table_row cells{{"highest rate", rounded_text(stats.max_rate)},
                    {"QPS ± 95%", throughput_cell(stats, stats.qps)},
                    {"total score ± 95%", estimate_text(stats.total_score())}};
    for (const percentile& each : percentiles) {
      append(cells, percentile_cells(of, each));
    }
    cells.push_back(text_cell("verdict", outcome_of(of)));
    add_row(result, of.labels, cells);
  }
  return result;
}

}  // namespace cotenant::analysis
