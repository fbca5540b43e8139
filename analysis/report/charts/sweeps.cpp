#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/charts/kinds.hpp"
#include "analysis/report/tables/cells.hpp"
#include "analysis/report/wording/wording.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/error.hpp"
#include "model/support/quantities.hpp"

namespace cotenant::analysis {
namespace {

// The limits of a chart. Beyond them a table serves better.
constexpr std::size_t most_sweep_bars = 48;
constexpr std::size_t most_sweep_lines = 16;

/// The x axis. Numbers stand at their values, and anything else in order of appearance.
chart_axis axis_for(const dimension& along, const std::vector<std::size_t>& points, bool& numeric) {
  chart_axis axis{.label = along.name};
  const auto values = along.distinct(points);
  numeric = !along.has_names();
  for (const auto& text : values) {
    try {
      axis.ticks.emplace_back(parse_number(text), text);
    } catch (const input_error&) {
      numeric = false;
    }
  }
  if (numeric) {
    const auto [lowest, highest] = std::ranges::minmax(axis.ticks);
    const bool is_load = along.spec != nullptr && along.spec->axis.sets_load;
    axis.logarithmic = lowest.first > 0 && highest.first >= (is_load ? 50 : 16) * lowest.first;
    axis.label = is_load && along.spec->name == "rate" ? "offered load (QPS)" : axis.label;
  } else {
    axis.ticks.clear();
    for (const auto& text : values) {
      axis.ticks.emplace_back(static_cast<double>(axis.ticks.size()), text);
    }
  }
  return axis;
}

/// The chosen load, if a higher one was measured too.
std::optional<double> knee_of(const analysis::report& report, const panel& at,
                              const dimension& along, const std::map<std::string, double>& places) {
  const auto made = std::ranges::find(report.choices, at.points, &choice::points);
  if (made == report.choices.end() || made->meets != true) {
    return std::nullopt;
  }
  const double load = places.at(along.values[made->chosen]);
  return load < std::ranges::max(places | std::views::values) ? std::optional{load} : std::nullopt;
}

/// Fills in a chart that has its name, the start of its caption, its y axis and its levels.
/// `mark_of` leaves x to this.
chart along_main_axis(const analysis::report& report, const panel& at, chart result,
                      const std::function<std::optional<mark>(const tenant_summary&)>& mark_of) {
  const dimension& along = *main_axis(report.design);
  const dimension* const across = cross_axis(report.design);
  bool numeric = false;
  result.x = axis_for(along, at.points, numeric);
  result.style = result.x.ticks.size() > 1 && (numeric || along.resource() != resource_kind::none)
                     ? chart_style::lines
                     : chart_style::bars;
  std::map<std::string, double> places;
  for (const auto& [x, text] : result.x.ticks) {
    places.emplace(text, x);
  }

  first_seen_map<std::string, std::vector<mark>> lines;
  std::size_t marks = 0;
  bool has_intervals = false;
  bool has_bounds = false;
  for (const std::size_t index : at.points) {
    if (auto found = mark_of(report.points[index].tenants[at.tenant])) {
      found->x = places.at(along.values[index]);
      lines[across != nullptr ? named_value(*across, index) : ""].push_back(*found);
      has_intervals |= found->range.low < found->range.high;
      has_bounds |= found->is_lower_bound;
      ++marks;
    }
  }
  for (const auto& [name, own] : lines.entries()) {
    std::ranges::sort(result.data.emplace_back(series{name, own}).marks, {}, &mark::x);
  }
  if (marks < 2 || result.data.size() > most_sweep_lines ||
      (result.style == chart_style::bars &&
       result.x.ticks.size() * result.data.size() > most_sweep_bars)) {
    return {};
  }
  if (numeric && along.spec != nullptr && along.spec->axis.sets_load) {
    result.knee = knee_of(report, at, along, places);
  }
  result.y.logarithmic = result.style == chart_style::lines && spans_decades(result);
  result.caption = caption_at(fmt::format("{} by {}{}{}", result.caption, along.name,
                                          has_intervals ? ", with 95% intervals" : "",
                                          has_bounds ? "; an arrow marks a lower bound" : ""),
                              at.where);
  return result;
}

/// The QPS at which the resource that limits the fastest point would be full.
std::vector<level> ceiling_levels(const analysis::report& report, const panel& at) {
  const auto qps_at = [&](std::size_t index) {
    return report.points[index].tenants[at.tenant].mean_qps();
  };
  const auto work_at = [&](std::size_t index) { return work_of(report.points[index].scenario()); };
  const std::size_t fastest = std::ranges::max(at.points, {}, qps_at);
  const finding* const limit = main_finding(report.findings[fastest], at.tenant);
  const std::map<finding_kind, std::string> resources{{finding_kind::link_saturated, "link"},
                                                      {finding_kind::memory_saturated, "memory"},
                                                      {finding_kind::compute_saturated, "compute"}};
  if (limit == nullptr || !resources.contains(limit->kind) || limit->caused_by_neighbours ||
      !(limit->share > 0.0) || report.points[fastest].tenants.size() > 1) {
    return {};
  }
  // The ceiling holds only for the same work on the same machine. It is drawn if that is true of a
  // whole series.
  const dimension* const across = cross_axis(report.design);
  const std::string work = work_at(fastest);
  bool holds_for_all = true;
  for (const std::size_t index : at.points) {
    if (work_at(index) == work && report.points[index].machine == report.points[fastest].machine) {
      continue;
    }
    if (across == nullptr || across->values[index] == across->values[fastest]) {
      return {};
    }
    holds_for_all = false;
  }
  return {{.name = resources.at(limit->kind) + " ceiling" +
                   (holds_for_all ? "" : " for " + named_value(*across, fastest)),
           .y = qps_at(fastest) / limit->share.value_or(1)}};
}

std::optional<mark> mark_of_estimate(const std::optional<estimate>& value) {
  if (!value) {
    return std::nullopt;
  }
  return mark{.y = value->mean,
              .range = value->ci95().value_or(interval{value->mean, value->mean})};
}

}  // namespace

chart speed_chart(const analysis::report& report, const panel& at) {
  const auto all_are = [&](auto holds) {
    return std::ranges::all_of(at.points, [&](std::size_t index) {
      return holds(report.points[index].tenants[at.tenant],
                   report.points[index].scenario().tenants[at.tenant].settings);
    });
  };
  // A tenant that keeps up with its rate has the QPS that it is given.
  if (all_are([](const tenant_summary& stats, const tenant_settings& settings) {
        return settings.fixed_rate() && !stats.falls_behind();
      })) {
    return {};
  }
  if (all_are([](const tenant_summary& stats, const tenant_settings&) {
        return stats.goes_by_score();
      })) {
    return along_main_axis(
        report, at, {.name = "score", .caption = "Total score", .y = {.label = "total score"}},
        [](const tenant_summary& stats) { return mark_of_estimate(stats.total_score()); });
  }
  return along_main_axis(report, at,
                         {.name = "qps",
                          .caption = "Total QPS",
                          .y = {.label = "total QPS"},
                          .levels = ceiling_levels(report, at)},
                         [](const tenant_summary& stats) { return mark_of_estimate(stats.qps); });
}

chart tail_chart(const analysis::report& report, const panel& at) {
  return along_main_axis(report, at,
                         {.name = "p99",
                          .caption = "Tail latency",
                          .y = {.label = "p99 latency (ms)"},
                          .levels = target_levels(report, at)},
                         [](const tenant_summary& stats) -> std::optional<mark> {
                           const auto p99 = stats.p99_ms();
                           if (!p99 || stats.goes_by_score()) {
                             return std::nullopt;
                           }
                           return mark{.y = *p99,
                                       .range = stats.p99_ci95.value_or(interval{*p99, *p99}),
                                       .is_lower_bound = stats.p99_is_lower_bound()};
                         });
}

std::optional<mark> percentile_mark(const tenant_summary& stats, const latency_target& target) {
  const figure_value found = percentile_of(stats, target);
  if (!found.value) {
    return std::nullopt;
  }
  return mark{.y = *found.value,
              .range = {*found.value, *found.value},
              .is_lower_bound = found.is_lower_bound};
}

chart percentile_chart(const std::string& name, const latency_target& target) {
  chart made{.name = name,
             .caption = capitalised(percentile_name(target)),
             .y = {.label = percentile_name(target) + " (ms)"}};
  if (target.limit_ms() > 0) {
    made.levels.push_back({fmt::format("target, {:g} ms", target.limit_ms()), target.limit_ms()});
  }
  return made;
}

std::vector<chart> target_charts(const analysis::report& report, const panel& at) {
  std::vector<chart> all;
  const auto targets_at = [&](std::size_t index) {
    return report.points[index].scenario().tenants[at.tenant].settings.latency_targets();
  };
  for (const latency_target& target : targets_at(at.points.front())) {
    const bool is_common = std::ranges::all_of(at.points, [&](std::size_t index) {
      return std::ranges::any_of(targets_at(index), [&](const latency_target& each) {
        return each.name == target.name && each.limit == target.limit;
      });
    });
    if (target.name != "slo-p99" && is_common) {
      all.push_back(along_main_axis(
          report, at, percentile_chart("target", target),
          [&](const tenant_summary& stats) { return percentile_mark(stats, target); }));
    }
  }
  return all;
}

std::vector<level> target_levels(const analysis::report& report, const panel& at) {
  constexpr std::size_t most_targets = 3;
  std::set<nanoseconds> targets;
  for (const std::size_t index : at.points) {
    if (const auto target = report.points[index].scenario().tenants[at.tenant].settings.slo_p99) {
      targets.insert(*target);
    }
  }
  if (targets.size() > most_targets) {
    return {};
  }
  return mapped(targets, [](nanoseconds target) {
    const double ms = to_seconds(target) * 1e3;
    return level{.name = fmt::format("p99 target, {:g} ms", ms), .y = ms};
  });
}

}  // namespace cotenant::analysis
