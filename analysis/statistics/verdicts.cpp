#include "analysis/statistics/verdicts.hpp"

#include <cmath>
#include <optional>
#include <span>

#include "analysis/statistics/overload.hpp"
#include "workloads/catalog.hpp"
#include "workloads/query_profile.hpp"

namespace cotenant::analysis {

namespace {

void add_load(group_summary& group, const point& measured, const keyed_trials& keyed,
              std::size_t first, const model::settings& settings) {
  std::vector<loaded_trial> trials;
  for (const trial* each : keyed.trials) {
    const double found =
        each->rate_search ? each->rate_search->rate : measured.found_rate.value_or(0);
    trials.push_back({.workers = std::span{each->workers}.subspan(
                          first, static_cast<std::size_t>(settings.procs)),
                      .window_s = each->window_s,
                      .rate = settings.rate.rule == rate_rule::most ? found : settings.rate.qps});
  }
  const auto pattern =
      workloads::workload_of(settings).pattern(settings).value_or(workloads::issue_pattern{});
  const load_judgement judged = judge_load(trials, settings, pattern.in_flight);
  group.offered_qps = static_cast<double>(group.latency.count()) / keyed.seconds();
  group.overloaded = judged.overloaded;
  group.utilisation = judged.utilisation;
  group.settling_s = judged.settling_s;
}

void add_stalls(group_summary& group, const keyed_trials& keyed, std::size_t first,
                const model::settings& settings) {
  // Shorter ones are everyday scheduling, unless a target says that they matter.
  constexpr double least_named_ms = 100;
  std::vector<double> carried_in_ms;
  for (const trial* each : keyed.trials) {
    for (const worker_result& worker :
         std::span{each->workers}.subspan(first, static_cast<std::size_t>(settings.procs))) {
      carried_in_ms.push_back(worker.carried_in_s * 1e3);
    }
  }
  if (settings.slo_p99) {
    group.stalls = stalls_in(group.latency, carried_in_ms, to_seconds(*settings.slo_p99) * 1e3);
  }
  group.stalls_miss_target = group.stalls.has_value();
  if (!group.stalls) {
    group.stalls = stalls_in(group.latency, carried_in_ms, least_named_ms);
  }
}

void judge_target(group_summary& group, const keyed_trials& keyed, nanoseconds target) {
  const auto p99_ms = group.latency.quantile_ms(0.99);
  const double target_ms = to_seconds(target) * 1e3;
  if (group.p99_is_lower_bound() || group.starved || group.stalls_miss_target ||
      p99_ms > target_ms) {
    group.target_met = false;
    return;
  }
  if (group.latency.count() >= fewest_for_p99) {
    group.target_met = true;
  }
  // Queries on repeated arrivals add no evidence.
  const double fresh = keyed.keys_are_arrivals ? static_cast<double>(keyed.independent()) /
                                                     static_cast<double>(keyed.trials.size())
                                               : 1;
  const auto queries = static_cast<double>(group.latency.count());
  const auto over =
      static_cast<double>(std::max(group.latency.above(target_ms).count, group.unfinished));
  group.target_shown = shows_target(static_cast<std::uint64_t>(queries * fresh),
                                    static_cast<std::uint64_t>(std::ceil(over * fresh)));
  if (const auto needed = group.target_shown || queries == 0
                              ? std::nullopt
                              : queries_to_show_target(over / queries)) {
    // A tenth more, since the number of queries is a matter of chance too.
    group.window_to_show_target_s = 1.1 * *needed / (queries * fresh) * keyed.seconds() /
                                    static_cast<double>(keyed.trials.size());
  }
}

void add_max_rate(group_summary& group, const point& measured, const keyed_trials& keyed) {
  sample_set rates{keyed.keys_are_arrivals};
  sample_set limits;
  bool confirmed = true;
  for (std::size_t index = 0; const trial* each : keyed.trials) {
    if (const auto& search = each->rate_search) {
      confirmed &= search->confirmed;
      rates.add(keyed.keys[index], search->rate);
      limits.add(keyed.keys[index], search->limit);
    }
    ++index;
  }
  if (!confirmed && group.target_met == true) {
    group.target_met.reset();
    group.target_shown = false;
  }
  if (group.target_met != true) {
    return;
  }
  // The first release searched once for all repeats, which gives no interval.
  if (!rates.estimate()) {
    rates.add(0, measured.found_rate);
  }
  group.rate_samples = rates;
  const auto rate = rates.estimate();
  group.max_rate = rate ? std::optional{rate->mean} : std::nullopt;
  // Confirmed rates lie below the true limit, and the bisections' results around or above it.
  const auto below = interval_around(group.max_rate, rates);
  const auto above = interval_around(limits.estimate().value_or(estimate{}).mean, limits);
  if (below && above) {
    group.max_rate_ci95 = interval{.low = below->low, .high = std::max(below->high, above->high)};
  }
}

}  // namespace

void judge(group_summary& group, const point& measured, const keyed_trials& keyed,
           std::size_t first, const model::settings& settings) {
  if (settings.paced()) {
    add_load(group, measured, keyed, first, settings);
  } else {
    add_stalls(group, keyed, first, settings);
  }
  if (settings.slo_p99) {
    judge_target(group, keyed, *settings.slo_p99);
  }
  if (settings.rate.rule == rate_rule::most && measured.role != point_role::alone) {
    add_max_rate(group, measured, keyed);
  }
}

}  // namespace cotenant::analysis
