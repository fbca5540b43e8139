#include "analysis/report/tables/cells.hpp"

#include <algorithm>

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

std::string heading_of(const figure_spec& figure) {
  std::string heading{figure.heading};
  // The tables of latencies have no room for their intervals.
  if (!figure.interval.empty() && figure.unit != figure_unit::ms &&
      figure.unit != figure_unit::share) {
    heading += figure.unit == figure_unit::ratio ? " [95%]" : " ± 95%";
  }
  return heading;
}

figure_value percentile_of(const tenant_summary& stats, const latency_target& target) {
  const latency_histogram* const latency = stats.latencies(target.kind);
  return {.value = latency != nullptr ? latency->quantile_ms(1 - target.tail()) : std::nullopt,
          .is_lower_bound = stats.p99_is_lower_bound() && target.kind != latency_kind::token_gap};
}

std::string throughput_cell(const tenant_summary& stats, const std::optional<estimate>& value) {
  return value && stats.offered_qps && !stats.overloaded() ? rounded_text(value->mean)
                                                           : estimate_text(value);
}

cell figure_cell(std::string_view key, const figure_subject& of, const std::string& banner) {
  const figure_spec& figure = figure_named(key);
  const figure_value found = figure.read(of);
  const bool follows_arrivals = figure.key == "qps" || figure.key == "tokens_per_s";
  return {heading_of(figure),
          follows_arrivals ? throughput_cell(of.summary(), found.mean) : figure_text(figure, found),
          banner};
}

table_row labels_of(const analysis::design& design, std::size_t point) {
  return mapped(design.varying,
                [&](const dimension& each) { return text_cell(each.name, each.values[point]); });
}

void add_row(table& to, table_row labels, const table_row& cells) {
  append(labels, cells);
  if (to.rows.empty()) {
    to.columns = mapped(
        labels, [](const cell& each) { return column{each.heading, each.numeric, each.banner}; });
  }
  to.rows.push_back(mapped(labels, &cell::text));
}

std::vector<tenant_row> tenants_at(const analysis::report& report,
                                   const std::vector<std::size_t>& points, bool always_named) {
  const bool are_named =
      always_named || std::ranges::any_of(report.design.points, [&](std::size_t index) {
        return report.points[index].tenants.size() > 1;
      });
  std::vector<tenant_row> all;
  for (const std::size_t index : points) {
    const auto& tenants = report.points[index].scenario().tenants;
    for (std::size_t tenant = 0; tenant < tenants.size(); ++tenant) {
      all.push_back(
          {report.subject(index, tenant), index, tenant, labels_of(report.design, index)});
      all.back().labels.push_back(text_cell("tenant", are_named ? tenants[tenant].name : ""));
    }
  }
  return all;
}

}  // namespace cotenant::analysis
