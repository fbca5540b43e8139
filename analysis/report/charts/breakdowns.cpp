#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/charts/kinds.hpp"
#include "analysis/report/tables/tables.hpp"

namespace cotenant::analysis {
namespace {

// What one chart can show and still be read.
constexpr std::size_t most_curves = 8;
constexpr std::size_t most_stacks = 12;

/// At most so many points. If not all fit, those at the far end of the main axis, where contention
/// shows.
std::vector<std::size_t> fitting(const analysis::report& report, std::vector<std::size_t> points,
                                 std::size_t most) {
  if (points.size() > most) {
    const dimension& along = *main_axis(report.design);
    const std::string last = along.values[points.back()];
    if (cross_axis(report.design) != nullptr) {
      std::erase_if(points, [&](std::size_t index) { return along.values[index] != last; });
    }
    if (points.size() > most) {
      points.erase(points.begin(), points.end() - static_cast<std::ptrdiff_t>(most));
    }
  }
  return points;
}

std::string label_within(const analysis::design& design, const panel& at, std::size_t index) {
  return design.label_by(
      index, [&](const dimension& each) { return each.distinct(at.points).size() > 1; });
}

bool has_unequal_shares(const point_summary& summary, std::size_t tenant) {
  interval extent{.low = HUGE_VAL, .high = 0};
  for (const worker_summary& worker : summary.workers) {
    if (std::cmp_equal(worker.sample->tenant, tenant)) {
      extent.widen_to(worker.qps.mean);
    }
  }
  // At a rate, the workers get what happens to arrive.
  return summary.tenants[tenant].qps && !summary.tenants[tenant].offered_qps &&
         !summary.tenants[tenant].ranks && extent.high > 1.25 * extent.low;
}

}  // namespace

chart distribution_chart(const analysis::report& report, const panel& at) {
  constexpr double fewest_samples = 10;
  chart result{.name = "latency",
               .style = chart_style::curves,
               .x = {.label = "percentile",
                     .logarithmic = true,
                     .ticks = {{1, "0"}, {2, "50"}, {10, "90"}, {100, "99"}}},
               .y = {.label = "latency (ms)"},
               .levels = target_levels(report, at)};
  double furthest = 0;
  for (const std::size_t index : fitting(report, at.points, most_curves)) {
    const tenant_summary& stats = report.points[index].tenants[at.tenant];
    if (stats.latency.count() == 0 || stats.goes_by_score()) {
      continue;
    }
    series& line = result.data.emplace_back(series{.name = label_within(report.design, at, index)});
    // x is "one in so many is slower", which spreads the tail out, as far as there are samples.
    for (int step = 0;
         step <= 80 && std::pow(10, step / 20.0) <= static_cast<double>(stats.latency.count());
         ++step) {
      const double one_in = std::pow(10, step / 20.0);
      const double ms = stats.latency.quantile_ms(1 - (1 / one_in)).value_or(0);
      line.marks.push_back({.x = one_in, .y = ms, .range = {ms, ms}});
      furthest = std::max(furthest, one_in);
    }
  }
  if (furthest < fewest_samples) {
    return {};
  }
  result.caption = caption_at(
      "Latency distribution over all queries" +
          (at.points.size() > most_curves
               ? fmt::format(", for {} of {} points", result.data.size(), at.points.size())
               : ""),
      at.where);
  for (const auto& [x, text] : {std::pair{1e3, "99.9"}, std::pair{1e4, "99.99"}}) {
    if (furthest > x / 10) {
      result.x.ticks.emplace_back(x, text);
    }
  }
  result.y.logarithmic = spans_decades(result);
  return result;
}

chart shares_chart(const analysis::report& report, const panel& at) {
  chart result{.name = "shares",
               .caption = caption_at(
                   "Where the workers' shares of the queries are unequal, one band for each worker",
                   at.where),
               .style = chart_style::stacked,
               .y = {.label = "share of queries (%)"}};
  const auto unequal = filtered(at.points, [&](std::size_t index) {
    return has_unequal_shares(report.points[index], at.tenant);
  });
  for (const std::size_t index : fitting(report, unequal, most_stacks)) {
    const point_summary& summary = report.points[index];
    const double total = summary.tenants[at.tenant].mean_qps();
    const auto x = static_cast<double>(result.x.ticks.size());
    result.x.ticks.emplace_back(x, label_within(report.design, at, index));
    double below = 0;
    for (std::size_t rank = 0; const worker_summary& worker : summary.workers) {
      if (std::cmp_not_equal(worker.sample->tenant, at.tenant)) {
        continue;
      }
      if (rank == result.data.size()) {
        result.data.push_back({.name = fmt::format("worker {}", rank)});
      }
      const double share = 100 * worker.qps.mean / total;
      result.data[rank++].marks.push_back({.x = x, .y = share, .range = {below, below + share}});
      below += share;
    }
  }
  return result;
}

chart blame_chart(const analysis::report& report) {
  chart result{.name = "blame",
               .caption = "What each tenant's time goes to in company",
               .style = chart_style::stacked,
               .y = {.label = "share of a query's time (%)"}};
  const auto add = [&](const std::string& name, double from, double to) {
    const auto known = std::ranges::find(result.data, name, &series::name);
    (known != result.data.end() ? *known : result.data.emplace_back(series{.name = name}))
        .marks.push_back({.x = result.x.ticks.back().first,
                          .y = 100 * (to - from),
                          .range = {100 * from, 100 * to}});
  };
  for (const std::size_t index : report.design.points) {
    const model::scenario& scenario = report.points[index].scenario();
    for (std::size_t tenant = 0; tenant < scenario.tenants.size(); ++tenant) {
      const blame& lost = report.blames[index][tenant];
      if (!lost.explains_any()) {
        continue;
      }
      if (result.x.ticks.size() == most_stacks) {
        result.caption += ", for the first points";
        return result;
      }
      const std::string where = report.design.label(index);
      result.x.ticks.emplace_back(
          static_cast<double>(result.x.ticks.size()),
          scenario.tenants[tenant].name + (where.empty() ? "" : ": " + where));
      double below = 1 - lost.lost_share;
      add("as alone", 0, below);
      for (const blame_entry& entry : lost.entries) {
        add(blame_label(entry, scenario), below, below + (entry.share * lost.lost_share));
        below += entry.share * lost.lost_share;
      }
    }
  }
  return result;
}

}  // namespace cotenant::analysis
