#include "analysis/report/charts/charts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/charts/kinds.hpp"

namespace cotenant::analysis {
namespace {

constexpr std::size_t most_panels = 6;

/// Whether a tenant's latency is worth a chart. It is not if the tenant has neither a rate nor a
/// target, and another tenant has one.
bool latency_matters(const analysis::report& report, const panel& at) {
  const auto& tenants = report.points[at.points.front()].scenario().tenants;
  const auto answers_requests = [](const tenant& each) {
    return each.settings.paced() || each.settings.has_target();
  };
  return answers_requests(tenants[at.tenant]) || std::ranges::none_of(tenants, answers_requests);
}

std::vector<panel> panels_of(const analysis::report& report) {
  const auto name = [](const dimension* axis) { return axis != nullptr ? axis->name : ""; };
  const std::string along = name(main_axis(report.design));
  const std::string across = name(cross_axis(report.design));
  std::vector<panel> panels;
  for (auto points : report.design.subsets({along, across})) {
    const auto& tenants = report.points[points.front()].scenario().tenants;
    const std::string where = report.design.label(points.front(), {along, across});
    std::erase_if(points, [&](std::size_t index) {
      return !report.points[index].measured() ||
             report.points[index].tenants.size() != tenants.size();
    });
    for (std::size_t tenant = 0; !points.empty() && tenant < tenants.size(); ++tenant) {
      const std::string whose = (where.empty() ? "tenant " : ", tenant ") + tenants[tenant].name;
      panels.push_back({points, tenant, tenants.size() == 1 ? where : where + whose});
    }
  }
  panels.resize(std::min(panels.size(), most_panels));
  return panels;
}

/// The panels' indices, led by those with a point that is recommended.
std::vector<std::size_t> order_of(const analysis::report& report,
                                  const std::vector<panel>& panels) {
  std::vector<std::size_t> order(panels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order, [&](std::size_t index) {
    return std::ranges::any_of(report.choices, [&](const choice& each) {
      return each.meets == true && std::ranges::binary_search(panels[index].points, each.chosen);
    });
  });
  return order;
}

std::vector<chart> charts_of_targets(const analysis::report& report,
                                     const std::vector<panel>& panels) {
  std::vector<chart> of_targets;
  for (const std::size_t index : report.design.points | std::views::take(most_panels)) {
    append(of_targets, search_charts(report, index));
  }
  for (const panel& each : main_axis(report.design) != nullptr ? panels : std::vector<panel>{}) {
    append(of_targets, target_charts(report, each));
  }
  return of_targets;
}

/// At a given rate the latency is the result, and otherwise the speed.
auto kinds_in_order(const analysis::report& report, const std::vector<panel>& panels) {
  const bool leads_with_tails = std::ranges::any_of(panels, [&](const panel& each) {
    const tenant_settings& settings =
        report.points[each.points.front()].scenario().tenants[each.tenant].settings;
    return settings.fixed_rate().has_value();
  });
  std::array kinds{speed_chart, tail_chart, distribution_chart, shares_chart};
  if (leads_with_tails) {
    std::swap(kinds[0], kinds[1]);
  }
  return kinds;
}

}  // namespace

interval extent_of(const chart& drawn) {
  interval extent{.low = HUGE_VAL, .high = 0};
  for (const series& line : drawn.data) {
    for (const mark& each : line.marks) {
      extent.widen_to(each.y);
    }
  }
  for (const level& each : drawn.levels) {
    extent.widen_to(each.y);
  }
  return extent;
}

std::vector<chart> charts_of(const analysis::report& report) {
  if (report.placement) {
    return gpu_charts(report, *report.placement);
  }
  std::vector<chart> all;
  const auto add = [&](chart drawn, bool is_numbered, std::size_t number) {
    drawn.name += is_numbered ? fmt::format("-{}", number) : "";
    if (report.is_all_predicted()) {
      drawn.caption =
          "Predicted. " + boost::replace_last_copy(drawn.caption, "95% intervals", "ranges");
      drawn.y.label += " (predicted)";
    } else if (report.has_predictions()) {
      drawn.caption += ". Where the source is predicted, an interval is a prediction's range";
    }
    if (!drawn.data.empty()) {
      all.push_back(std::move(drawn));
    }
  };
  const auto panels = panels_of(report);
  const bool has_axis = main_axis(report.design) != nullptr;
  std::vector<chart> of_targets = charts_of_targets(report, panels);
  for (std::size_t index = 0; index < of_targets.size(); ++index) {
    add(std::move(of_targets[index]), of_targets.size() > 1, index + 1);
  }
  const std::vector<std::size_t> order = order_of(report, panels);
  // Each kind for all panels, so that charts which are to be compared stand side by side.
  for (const auto make : kinds_in_order(report, panels)) {
    for (const std::size_t index : order) {
      const bool lacks_axis = !has_axis && (make == speed_chart || make == tail_chart);
      const bool is_beside_the_point = (make == tail_chart || make == distribution_chart) &&
                                       !latency_matters(report, panels[index]);
      if (!lacks_axis && !is_beside_the_point) {
        add(make(report, panels[index]), panels.size() > 1, index + 1);
      }
    }
  }
  add(blame_chart(report), false, 0);
  for (const std::size_t index : report.design.points) {
    if (const point& each = *report.points[index].source; each.timeline) {
      add(timeline_chart(*each.timeline, report.occupancies[index].value_or(occupancy{}),
                         each.scenario.worker_count(), report.design.label(index)),
          report.design.points.size() > 1, index + 1);
    }
  }
  return all;
}

}  // namespace cotenant::analysis
