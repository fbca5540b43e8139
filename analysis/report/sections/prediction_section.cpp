#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/sections/sections.hpp"
#include "analysis/report/tables/cells.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {

table range_table(const analysis::report& report) {
  table result{.caption = "Closed loops"};
  if (!report.is_all_predicted()) {
    return result;
  }
  for (const tenant_row& of : measured_tenants(report)) {
    const tenant_summary& stats = of.summary();
    if (of.point.scenario().tenants[of.tenant_index].settings.paced()) {
      continue;  // the table of load has it
    }
    add_row(result, of.labels,
            {{"QPS [range]", estimate_text(stats.qps)}, {"p99 ms [range]", p99_cell(stats)}});
  }
  return result;
}

table check_table(const analysis::report& report) {
  table result{.caption = "Predicted against measured"};
  for (const checked_figure& each : report.checks) {
    table_row labels = labels_of(report.design, each.point);
    std::erase_if(labels, [](const cell& label) { return label.heading == "source"; });
    const auto& tenants = report.points[each.point].scenario().tenants;
    labels.push_back(text_cell("tenant", tenants.size() > 1 ? tenants[each.tenant].name : ""));
    add_row(result, labels,
            {text_cell("figure", each.figure->key == "qps" ? "QPS" : each.figure->heading),
             {"predicted [range]", range_text(each.predicted, each.range)},
             {"measured", rounded_text(each.measured)},
             {"error", fmt::format("{:+d}%", std::lround(100 * each.error()))},
             text_cell("in range", each.is_in_range() ? "yes" : "no")});
  }
  return result;
}

}  // namespace cotenant::analysis
