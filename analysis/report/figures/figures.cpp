#include "analysis/report/figures/figures.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "analysis/causes/attribution.hpp"
#include "analysis/report/sections/observed_tables.hpp"
#include "analysis/statistics/occupancy.hpp"
#include "analysis/statistics/scaling.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

// What one figure can show and still be read, and how many panels a page can hold.
constexpr std::size_t most_series = 8;
constexpr std::size_t most_panels = 6;
constexpr std::size_t most_bars = 16;

/// Some points, for one tenant.
struct panel {
  std::vector<std::size_t> points;
  std::size_t tenant = 0;
  std::string where;
};

std::string caption_at(const std::string& what, const panel& at) {
  return at.where.empty() ? what : fmt::format("{} ({})", what, at.where);
}

bool spans_decades(double lowest, double highest) { return lowest > 0 && highest > 30 * lowest; }

/// Numbers stand at their values, and anything else in order of appearance.
figure_axis axis_for(const dimension& along, const std::vector<std::size_t>& points,
                     bool& numeric) {
  figure_axis axis{.label = along.name};
  const auto values = along.distinct(points);
  numeric = along.name != case_dimension && along.name != run_dimension;
  for (const auto& text : values) {
    try {
      axis.ticks.emplace_back(parse_number(text), text);
    } catch (const input_error&) {
      numeric = false;
    }
  }
  if (numeric) {
    const auto [lowest, highest] = std::ranges::minmax(axis.ticks);
    axis.logarithmic = lowest.first > 0 && highest.first >= 16 * lowest.first;
  } else {
    axis.ticks.clear();
    for (const auto& text : values) {
      axis.ticks.emplace_back(static_cast<double>(axis.ticks.size()), text);
    }
  }
  return axis;
}

figure along_axis(const analysis::report& report, const panel& at, metric_kind metric) {
  const dimension& along = *main_axis(report.design);
  const dimension* const across = cross_axis(report.design);
  const bool is_qps = metric == metric_kind::qps;
  bool numeric = false;
  figure result{
      .name = is_qps ? "qps" : "p99",
      .caption = caption_at(fmt::format("{} against {}, with 95% intervals",
                                        is_qps ? "Total QPS" : "Tail latency", along.name),
                            at),
      .x = axis_for(along, at.points, numeric),
      .y = {.label = is_qps ? "total QPS" : "p99 latency (ms), mean of trials"}};
  result.style =
      numeric || along.resource() != resource_kind::none ? figure_style::lines : figure_style::bars;

  interval extent{.low = HUGE_VAL, .high = 0};
  for (const std::size_t index : at.points) {
    const auto& value = report.points[index].tenants[at.tenant].metric(metric);
    if (!value) {
      continue;
    }
    const std::string name = across != nullptr ? named_value(*across, index) : "";
    auto line = std::ranges::find(result.data, name, &series::name);
    if (line == result.data.end()) {
      line = result.data.insert(line, {.name = name});
    }
    const double x = std::ranges::find(result.x.ticks, along.values[index],
                                       &std::pair<double, std::string>::second)
                         ->first;
    line->marks.push_back({.x = x,
                           .y = value->mean,
                           .range = value->ci95().value_or(interval{value->mean, value->mean})});
    extent = {.low = std::min(extent.low, value->mean), .high = std::max(extent.high, value->mean)};
  }
  for (series& line : result.data) {
    std::ranges::sort(line.marks, {}, &mark::x);
  }
  result.y.logarithmic =
      result.style == figure_style::lines && spans_decades(extent.low, extent.high);
  return result;
}

/// The points at the far end of the main axis, where contention shows, if not all fit.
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
  std::vector<std::string> parts;
  for (const dimension& each : design.varying) {
    if (each.distinct(at.points).size() > 1) {
      parts.push_back(named_value(each, index));
    }
  }
  return joined(parts, ", ");
}

figure distribution(const analysis::report& report, const panel& at) {
  figure result{
      .name = "latency",
      .caption = caption_at("Latency distribution over all workers and trials", at),
      .style = figure_style::curves,
      .x = {.label = "percentile",
            .logarithmic = true,
            .ticks = {{1, "0"}, {2, "50"}, {10, "90"}, {100, "99"}, {1e3, "99.9"}, {1e4, "99.99"}}},
      .y = {.label = "latency (ms)"}};
  interval extent{.low = HUGE_VAL, .high = 0};
  for (const std::size_t index : fitting(report, at.points, most_series)) {
    const latency_histogram& latency = report.points[index].tenants[at.tenant].latency;
    series line{.name = label_within(report.design, at, index)};
    // x is "one in so many is slower", which spreads the tail out, as far as there are samples.
    for (int step = 0;
         step <= 80 && std::pow(10, step / 20.0) <= static_cast<double>(latency.count()); ++step) {
      const double one_in = std::pow(10, step / 20.0);
      const double ms = latency.quantile_ms(1 - (1 / one_in)).value_or(0);
      line.marks.push_back({.x = one_in, .y = ms, .range = {ms, ms}});
      extent = {.low = std::min(extent.low, ms), .high = std::max(extent.high, ms)};
    }
    if (!line.marks.empty()) {
      result.data.push_back(std::move(line));
    }
  }
  result.y.logarithmic = spans_decades(extent.low, extent.high);
  return result;
}

figure shares(const analysis::report& report, const panel& at) {
  figure result{
      .name = "shares",
      .caption = caption_at("Each worker's share of the queries, one band per worker", at),
      .style = figure_style::stacked,
      .y = {.label = "share of queries (%)"}};
  for (const std::size_t index : fitting(report, at.points, most_bars / 2)) {
    const point_summary& summary = report.points[index];
    const double total = summary.tenants[at.tenant].qps.value_or(estimate{}).mean;
    if (total <= 0) {
      continue;
    }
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
  if (result.data.size() < 2) {
    result.data.clear();
  }
  return result;
}

figure blame_figure(const analysis::report& report) {
  figure result{.name = "blame",
                .caption = "What each tenant's time goes to in company",
                .style = figure_style::stacked,
                .y = {.label = "share of a query's time (%)"}};
  const auto add = [&](const std::string& name, double from, double to) {
    const auto known = std::ranges::find(result.data, name, &series::name);
    (known != result.data.end() ? *known : result.data.emplace_back(series{.name = name}))
        .marks.push_back({.x = result.x.ticks.back().first,
                          .y = 100 * (to - from),
                          .range = {100 * from, 100 * to}});
  };
  for (const std::size_t index : report.design.points) {
    const model::scenario& scenario = report.points[index].source->scenario;
    for (std::size_t tenant = 0;
         tenant < scenario.tenants.size() && result.x.ticks.size() < most_bars / 2; ++tenant) {
      const blame& lost = report.blames[index][tenant];
      if (!lost.worst_neighbour()) {
        continue;
      }
      const std::string where = report.design.label(index);
      result.x.ticks.emplace_back(
          static_cast<double>(result.x.ticks.size()),
          scenario.tenants[tenant].name + (where.empty() ? "" : ", " + where));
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

figure timeline_figure(const timeline& traced, const occupancy& used, int workers,
                       const std::string& where) {
  constexpr std::size_t most_rows = 16;
  // About three queries of each worker.

  constexpr std::size_t most_operations = 600;
  std::vector<std::int64_t> starts;
  std::ranges::transform(traced.activities, std::back_inserter(starts), &activity::start_ns);
  std::ranges::sort(starts);
  const std::int64_t legible_ns =
      starts.size() > most_operations ? starts[most_operations] : traced.length_ns;
  const double query_us = used.measured_us.value_or(HUGE_VAL);
  const double shown_us =
      std::min(3 * query_us * workers * used.in_flight, static_cast<double>(legible_ns) / 1e3);
  figure result{.name = "timeline",
                .caption = caption_at(traced.exact ? "Timeline of each stream"
                                                   : "Timeline of each stream, waiting included",
                                      {.where = where}),
                .style = figure_style::spans,
                .x = {.label = "µs"}};
  std::map<std::pair<int, int>, double> rows;
  for (const activity& each : traced.activities) {
    rows[{each.worker, each.stream}] = 0;
  }
  for (auto& [place, y] : rows) {
    if (result.y.ticks.size() == most_rows) {
      break;
    }
    y = -1 - static_cast<double>(result.y.ticks.size());
    result.y.ticks.emplace_back(y, fmt::format("worker {} s{}", place.first, place.second));
  }
  for (const auto name : names_of(engine{})) {
    result.data.push_back({.name = std::string{name}});
  }
  for (const activity& each : traced.activities) {
    const interval span{.low = static_cast<double>(each.start_ns) / 1e3,
                        .high = std::min(static_cast<double>(each.end_ns) / 1e3, shown_us)};
    const double y = rows[{each.worker, each.stream}];
    if (y < 0 && span.low < shown_us) {
      result.data[static_cast<std::size_t>(each.engine)].marks.push_back(
          {.x = span.low, .y = y, .range = span});
    }
  }
  std::erase_if(result.data, [](const series& each) { return each.marks.empty(); });
  return result;
}

std::vector<panel> panels_of(const analysis::report& report) {
  const auto name = [](const dimension* axis) {
    return axis != nullptr ? std::string_view{axis->name} : "";
  };
  const auto along = name(main_axis(report.design));
  const auto across = name(cross_axis(report.design));
  std::vector<panel> panels;
  for (auto points : report.design.groups({along, across})) {
    const auto& tenants = report.points[points.front()].source->scenario.tenants;
    const std::string where = report.design.label(points.front(), {along, across});
    std::erase_if(points, [&](std::size_t index) {
      return report.points[index].tenants.size() != tenants.size();
    });
    for (std::size_t tenant = 0; tenant < tenants.size(); ++tenant) {
      panels.push_back({points, tenant,
                        tenants.size() == 1
                            ? where
                            : fmt::format("{}{}tenant {}", where, where.empty() ? "" : ", ",
                                          tenants[tenant].name)});
    }
  }
  panels.resize(std::min(panels.size(), most_panels));
  return panels;
}

}  // namespace

std::vector<figure> figures_of(const analysis::report& report) {
  const auto panels = panels_of(report);
  std::vector<figure> all;
  for (std::size_t number = 1; const panel& at : panels) {
    std::vector<figure> drawn{distribution(report, at), shares(report, at)};
    if (main_axis(report.design) != nullptr) {
      drawn.insert(drawn.begin(), {along_axis(report, at, metric_kind::qps),
                                   along_axis(report, at, metric_kind::p99)});
    }
    for (figure& each : drawn) {
      if (panels.size() > 1) {
        each.name += fmt::format("-{}", number);
      }
      if (!each.data.empty()) {
        all.push_back(std::move(each));
      }
    }
    ++number;
  }
  if (figure drawn = blame_figure(report); !drawn.data.empty()) {
    all.push_back(std::move(drawn));
  }
  for (const std::size_t index : report.design.points) {
    const point& each = *report.points[index].source;
    if (!each.trace) {
      continue;
    }
    figure drawn = timeline_figure(*each.trace, report.occupancies[index].value_or(occupancy{}),
                                   each.scenario.worker_count(), report.design.label(index));
    if (report.design.points.size() > 1) {
      drawn.name += fmt::format("-{}", index + 1);
    }
    if (!drawn.data.empty()) {
      all.push_back(std::move(drawn));
    }
  }
  return all;
}

}  // namespace cotenant::analysis
