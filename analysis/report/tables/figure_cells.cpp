#include "analysis/report/tables/figure_cells.hpp"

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

}  // namespace cotenant::analysis
