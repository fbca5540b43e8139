#include "analysis/report/tables/cells.hpp"

#include <algorithm>
#include <utility>

#include "analysis/lists.hpp"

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

column column_of(std::string_view key, std::string banner) {
  const figure_spec& figure = figure_named(key);
  std::string heading{figure.heading};
  // The tables of latencies have no room for their intervals.
  if (!figure.interval.empty() && figure.unit != figure_unit::ms &&
      figure.unit != figure_unit::share) {
    heading += figure.unit == figure_unit::ratio ? " [95%]" : " ± 95%";
  }
  return {.heading = heading, .banner = std::move(banner)};
}

std::string cell_of(std::string_view key, const figure_subject& of) {
  const figure_spec& figure = figure_named(key);
  return figure_text(figure, figure.read(of));
}

void add_label_columns(table& to, const analysis::design& design) {
  const auto labels =
      mapped(design.varying, [](const dimension& each) { return column{each.name, false}; });
  to.columns.insert(to.columns.begin(), labels.begin(), labels.end());
}

std::vector<std::string>& add_labelled_row(table& to, const analysis::design& design,
                                           std::size_t point) {
  return to.rows.emplace_back(
      mapped(design.varying, [&](const dimension& each) { return each.values[point]; }));
}

table per_tenant(const analysis::report& report, table layout, const row_maker& rows_of) {
  layout.columns.insert(layout.columns.begin(), column{"tenant", false});
  add_label_columns(layout, report.design);
  for (const std::size_t index : report.measured_points()) {
    const auto& tenants = report.points[index].scenario().tenants;
    for (std::size_t tenant = 0; tenant < tenants.size(); ++tenant) {
      for (const auto& own :
           rows_of({report.subject(index, tenant), index, tenant, &layout.notes})) {
        auto& cells = add_labelled_row(layout, report.design, index);
        cells.push_back(tenants[tenant].name);
        cells.insert(cells.end(), own.begin(), own.end());
      }
    }
  }
  return layout;
}

table per_named_tenant(const analysis::report& report, table layout, const row_maker& rows_of) {
  table made = per_tenant(report, std::move(layout), rows_of);
  if (std::ranges::all_of(report.design.points, [&](std::size_t index) {
        return report.points[index].tenants.size() == 1;
      })) {
    made.drop_column(report.design.varying.size());
  }
  return made;
}

}  // namespace cotenant::analysis
