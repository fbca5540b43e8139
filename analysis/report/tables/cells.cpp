#include "analysis/report/tables/cells.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {

std::string figure_text(const figure_spec& figure, const figure_value& found) {
  if (figure.unit == figure_unit::share) {
    return percent_text(found.value);
  }
  if (figure.unit == figure_unit::ratio && !found.is_lower_bound) {
    return ratio_text(found.value, found.ci95);
  }
  return found.mean && !figure.interval.empty()
             ? estimate_text(found.mean)
             : lower_bound_text(found.value, found.is_lower_bound);
}

column column_of(std::string_view key, std::string group) {
  const figure_spec& figure = figure_named(key);
  std::string heading{figure.heading};
  // The tables of latencies have no room for their intervals.
  if (!figure.interval.empty() && figure.unit != figure_unit::ms &&
      figure.unit != figure_unit::share) {
    heading += figure.unit == figure_unit::ratio ? " [95%]" : " ± 95%";
  }
  return {.heading = heading, .group = std::move(group)};
}

std::string cell_of(std::string_view key, const figure_subject& of) {
  const figure_spec& figure = figure_named(key);
  return figure_text(figure, figure.read(of));
}

table per_tenant(const analysis::report& report, table layout,
                 const std::function<cell_rows(std::size_t point, std::size_t tenant)>& rows_of) {
  const analysis::design& design = report.design;
  std::vector<column> labels;
  labels.reserve(design.varying.size() + 1);
  for (const dimension& each : design.varying) {
    labels.push_back({each.name, false});
  }
  labels.push_back({"tenant", false});
  layout.columns.insert(layout.columns.begin(), labels.begin(), labels.end());
  for (const std::size_t index : design.points) {
    const point_summary& summary = report.points[index];
    for (std::size_t tenant = 0; summary.measured() && tenant < summary.tenants.size(); ++tenant) {
      for (const auto& figures : rows_of(index, tenant)) {
        auto& cells = layout.rows.emplace_back();
        for (const dimension& each : design.varying) {
          cells.push_back(each.values[index]);
        }
        cells.push_back(summary.source->scenario.tenants[tenant].name);
        cells.insert(cells.end(), figures.begin(), figures.end());
      }
    }
  }
  return layout;
}

table per_named_tenant(const analysis::report& report, table layout,
                       const std::function<cell_rows(std::size_t, std::size_t)>& rows_of) {
  table made = per_tenant(report, std::move(layout), rows_of);
  if (std::ranges::all_of(report.design.points, [&](std::size_t index) {
        return report.points[index].tenants.size() == 1;
      })) {
    made.drop_column(report.design.varying.size());
  }
  return made;
}

}  // namespace cotenant::analysis
