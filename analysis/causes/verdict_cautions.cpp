#include "analysis/causes/verdict_cautions.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include <fmt/format.h>

#include "analysis/statistics/number_text.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {

namespace {

/// A value for --duration, rounded up to two digits.
std::string window_text(double seconds) {
  seconds = std::clamp(seconds, 0.01, to_seconds(std::chrono::hours{24}));
  const double step = std::pow(10, std::floor(std::log10(seconds)) - 1);
  return fmt::format("{:g}s", std::ceil(seconds / step) * step);
}

std::string stall_sentence(const group_summary& group, const stall_summary& stalls) {
  return fmt::format(
      "{} of up to {} ms took {} of the time. A closed loop starts no query meanwhile, so its "
      "percentiles hide that{}. Measure at a --rate to see what it costs.",
      counted(static_cast<std::int64_t>(stalls.count), "stall"), rounded_text(stalls.longest_ms),
      percent_text(stalls.share),
      group.stalls_miss_target ? ", and the target counts as missed" : "");
}

std::optional<std::string> settling_sentence(const group_summary& group, double window_s) {
  // After five relaxation times the empty start no longer shows.
  constexpr double times_to_settle = 5;
  if (group.overloaded || !group.utilisation ||
      (group.settling_s && times_to_settle * *group.settling_s <= window_s)) {
    return std::nullopt;
  }
  if (!group.settling_s) {
    return "The load is about all that the workers can serve, so the queue may never settle, and "
           "longer windows would show longer latencies.";
  }
  return fmt::format(
      "At {} load the window is too short for the queue to settle, so latencies may be "
      "understated. Use --duration {}.",
      percent_text(group.utilisation), window_text(times_to_settle * *group.settling_s));
}

std::string unshown_sentence(const group_summary& group) {
  const std::string queries = counted(static_cast<std::int64_t>(group.latency.count()), "query");
  return group.window_to_show_target_s
             ? fmt::format(
                   "The p99 is within its target, but {} cannot show that with 99% confidence. It "
                   "would take about --duration {}.",
                   queries, window_text(*group.window_to_show_target_s))
             : fmt::format("The p99 is within its target, but too narrowly for {} to show that.",
                           queries);
}

}  // namespace

std::vector<std::string> verdict_cautions(const point_summary& summary, std::size_t tenant) {
  const group_summary& group = summary.tenants[tenant];
  const model::scenario& scenario = summary.source->scenario;
  const tenant_settings& settings = scenario.tenants[tenant].settings;
  const double window_s = std::ranges::min(summary.trials, {}, &trial::window_s)->window_s;
  const bool seeks = settings.rate.rule == rate_rule::most;
  std::vector<std::string> all;
  if (group.starved) {
    all.emplace_back(
        "Starved: a query of the window had still not finished long after the window closed. It "
        "counts as no completion, and its latency is a lower bound.");
  }
  if (group.stalls) {
    all.push_back(stall_sentence(group, *group.stalls));
  }
  // A trace's queue is whatever the trace makes it.
  if (const auto sentence = settings.replay ? std::nullopt : settling_sentence(group, window_s)) {
    all.push_back(*sentence);
  }
  if (seeks && group.has_many_errors()) {
    all.emplace_back(
        "No rate could be confirmed; these figures are from the lowest at which requests failed.");
  } else if (seeks && !group.max_rate) {
    all.emplace_back(
        group.target_met == false
            ? "No rate could be confirmed to meet the target. These figures are from the last rate "
              "that each repeat tried."
            : "Not every repeat could confirm a rate, so there is no highest one. Raise "
              "--duration.");
  }
  if (group.window_to_show_target_s ||
      (group.target_met == true && std::ranges::any_of(group.targets, [](const auto& each) {
         return !each.second.shown && each.second.figure == nullptr;
       }))) {
    all.push_back(unshown_sentence(group));
  }
  if (seeks && !settings.replay && !workloads::has_open_ended_window(scenario) &&
      std::ranges::any_of(summary.trials, [&](const trial* each) {
        return from_seconds(each->window_s) > scenario.common.duration && each->rate_search &&
               each->rate_search->rate * to_seconds(scenario.common.duration) <
                   fewest_to_show_target;
      })) {
    all.push_back(
        fmt::format("Windows of {} hold fewer than the {} queries that it takes to show a target "
                    "to be met, so those that confirm a rate are longer.",
                    duration_text(scenario.common.duration), fewest_to_show_target));
  }
  return all;
}

}  // namespace cotenant::analysis
