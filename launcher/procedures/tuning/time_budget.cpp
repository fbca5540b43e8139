#include "launcher/procedures/tuning/time_budget.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/statistics/summary.hpp"
#include "analysis/verdicts/percentiles.hpp"
#include "analysis/windows/terms.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/query_profile.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {
namespace {

using namespace std::chrono_literals;

constexpr int most_confirming_repeats = 5;

nanoseconds at_most(nanoseconds usual, nanoseconds limit) {
  return std::min<nanoseconds>(usual, std::chrono::ceil<std::chrono::milliseconds>(limit));
}

/// The lowest fixed rate of any tenant. Null if none has one.
std::optional<double> lowest_rate(const model::scenario& scenario) {
  std::optional<double> lowest;
  for (const tenant& each : scenario.tenants) {
    if (const auto rate = each.settings.fixed_rate(); rate > 0.0) {
      lowest = std::min(rate.value_or(0), lowest.value_or(HUGE_VAL));
    }
  }
  return lowest;
}

bool has_latency_target(const model::scenario& scenario) {
  return std::ranges::any_of(scenario.tenants, &tenant_settings::has_latency_target,
                             &tenant::settings);
}

/// The time that it takes, at the least, to count the queries that can show every target.
nanoseconds time_to_show_targets(const model::scenario& scenario) {
  double seconds = 0;
  for (const tenant& each : scenario.tenants) {
    for (const latency_target& target : each.settings.latency_targets()) {
      if (const auto rate = each.settings.fixed_rate();
          rate && target.kind != latency_kind::token_gap) {
        seconds = std::max(seconds, analysis::fewest_to_bound(target.tail()) / *rate);
      }
    }
  }
  return from_seconds(seconds);
}

bool has_trace(const model::scenario& scenario) {
  return std::ranges::any_of(scenario.tenants,
                             [](const tenant& each) { return each.settings.replay.has_value(); });
}

nanoseconds longest_delay(const model::scenario& scenario) {
  return std::ranges::max(scenario.tenants, {},
                          [](const tenant& each) { return each.settings.start_delay; })
      .settings.start_delay;
}

}  // namespace

time_budget::time_budget(nanoseconds total, ipc::instant began, model::scenario start,
                         const choice_list& given, tuning_goal goal)
    : total_(total),
      began_(began),
      start_(std::move(start)),
      duration_(start_.common.duration.grows && given.find("duration") == nullptr
                    ? analysis::usual_window(start_)
                    : nanoseconds{start_.common.duration}),
      warmup_(start_.common.warmup),
      repeats_given_(given.find("repeats") != nullptr),
      slow_to_load_(workloads::any_workload(start_, &workloads::workload_traits::takes_command)),
      tails_count_(has_latency_target(start_) || goal == tuning_goal::p99) {
  // The six confirming windows then take a fifth of the budget.
  const nanoseconds fair_window = total / 30;
  const int repeats = start_.common.repeats;
  const auto rate = lowest_rate(start_);
  if (given.find("duration") == nullptr && !has_trace(start_)) {
    duration_ = at_most(duration_, longest_delay(start_) + fair_window);
    if (rate) {
      // The confirming trials together must hold enough queries to show that a target is met. The
      // minimum is enough only if no query is slow, so half is added.
      const double needed_s = std::max(analysis::fewest_for_p99 / *rate,
                                       1.5 * to_seconds(time_to_show_targets(start_)) / repeats);
      const double wanted_s =
          has_latency_target(start_) ? std::min(to_seconds(fair_window), 2000 / *rate) : 0;
      duration_ = std::max(duration_, at_most(24h, longest_delay(start_) +
                                                       from_seconds(std::max(needed_s, wanted_s))));
    }
  }
  if (given.find("warmup") == nullptr) {
    warmup_ = at_most(warmup_, fair_window / (slow_to_load_ ? 2 : 5));
  }
  if (rate && *rate * to_seconds(duration_) * repeats < analysis::fewest_for_p99) {
    throw input_error(
        fmt::format("duration: at this rate {} trials of {} hold fewer than the {} queries that a "
                    "p99 needs; raise it",
                    repeats, duration_text(duration_), analysis::fewest_for_p99));
  }
  if (const nanoseconds needed = time_to_show_targets(start_);
      !start_.common.duration.grows && repeats * (duration_ - longest_delay(start_)) < needed) {
    throw input_error(
        fmt::format("duration: at this rate it takes {:.3g} s of queries to show that a target is "
                    "met, and {} of "
                    "{} hold less; raise it or --repeats",
                    to_seconds(needed), counted(repeats, "trial"), duration_text(duration_)));
  }
  refuse_over(total, nanoseconds{});
}

void time_budget::refuse_over(nanoseconds limit, nanoseconds used) const {
  const nanoseconds least =
      used + (start_.common.repeats * confirming_pair(start_)) + (2 * search_trial_cost(start_));
  if (least > limit) {
    throw input_error(fmt::format(
        "budget: {} is too short; {} trials of {} each for the start and the winner, and the least "
        "search, take about {:.0f}s. Raise it, or lower {}",
        duration_text(total_), start_.common.repeats, duration_text(duration_),
        std::ceil(to_seconds(least)),
        lowest_rate(start_) ? "--repeats; at this rate a percentile needs that long"
                            : "--duration or --repeats"));
  }
}

model::scenario time_budget::for_confirming(model::scenario scenario) const {
  const scenario_settings& asked = start_.common;
  scenario.common.warmup = {warmup_, asked.warmup.grows};
  scenario.common.duration = duration_;
  scenario.common.budget.reset();
  if (asked.duration.grows) {
    // A winner may take half of what is left, so that another can follow it.
    const nanoseconds half = (total_ - spent()) * 9 / 20;
    scenario.common.duration = {at_most(asked.duration, duration_ / 3), true};
    scenario.common.budget = at_most(24h, std::max<nanoseconds>({1s, fresh_running_time(), half}));
  }
  return scenario;
}

nanoseconds time_budget::longest_fresh_time() const {
  // This is about what for_confirming will allow once a short search has run.
  const nanoseconds windows = (total_ * 3 / 8) - (start_.common.repeats * warmup_);
  return start_.common.duration.grows ? std::max(fresh_time(), windows) : fresh_time();
}

model::scenario time_budget::for_searching(model::scenario scenario) const {
  // QPS can be measured from a few queries, but a p99 needs hundreds. A user's program has slow
  // queries, so its window is shortened less.
  constexpr double queries_for_a_tail = 300;
  constexpr double queries_for_a_rate = 10;
  const int shortened_by = slow_to_load_ || tails_count_ ? 3 : 8;
  const auto rate = lowest_rate(start_);
  const double expected_qps = rate.value_or(best_qps_);
  const double queries = rate || tails_count_ ? queries_for_a_tail : queries_for_a_rate;
  const nanoseconds for_enough =
      expected_qps > 0 ? from_seconds(std::min(queries / expected_qps, to_seconds(duration_))) : 0s;
  const nanoseconds delay = longest_delay(start_);
  scenario.common.duration =
      has_trace(start_)
          ? duration_
          : delay + at_most(duration_ - delay,
                            std::max<nanoseconds>({duration_ / shortened_by, for_enough, 20ms}));
  scenario.common.warmup = {
      at_most(warmup_, slow_to_load_ ? std::max<nanoseconds>(warmup_ / 2, 1s) : warmup_ / 4),
      start_.common.warmup.grows};
  scenario.common.budget.reset();
  return scenario;
}

nanoseconds time_budget::guessed_overhead(const model::scenario& scenario) const {
  if (slow_to_load_) {
    return {};
  }
  // Each lane is verified, runs a first query, and drains after the window.
  double queries = 0;
  for (const model::settings& each : scenario.all_settings()) {
    queries +=
        each.paced()
            ? 0
            : 4.0 * each.procs *
                  workloads::query_of(each).pattern.value_or(workloads::issue_pattern{}).in_flight;
  }
  return expected_start_time(scenario) + from_seconds(best_qps_ > 0 ? queries / best_qps_ : 0);
}

nanoseconds time_budget::overhead_of(const model::scenario& scenario) const {
  if (const auto seen = overheads_.find(workloads::identity_of(scenario));
      seen != overheads_.end()) {
    return seen->second;
  }
  const double pace =
      guessed_so_far_ > 0s ? to_seconds(seen_so_far_) / to_seconds(guessed_so_far_) : 1;
  return from_seconds(pace * to_seconds(guessed_overhead(scenario)));
}

void time_budget::charge(const model::scenario& scenario, nanoseconds overhead, double qps) {
  best_qps_ = std::max(best_qps_, qps);
  if (slow_to_load_) {
    exclude(overhead);
    return;
  }
  const bool is_first = overheads_.empty();
  nanoseconds& greatest = overheads_[workloads::identity_of(scenario)];
  greatest = std::max(greatest, overhead);
  guessed_so_far_ += guessed_overhead(scenario);
  seen_so_far_ += overhead;
  if (is_first) {
    // The first trial tests the guess. One start may be slow, so twice the budget is allowed.
    refuse_over(total_ * 2, spent());
  }
}

nanoseconds time_budget::search_trial_cost(const model::scenario& scenario) const {
  return std::max(for_searching(scenario).common.running_time(), longest_run_) +
         overhead_of(scenario);
}

nanoseconds time_budget::confirming_pair(const model::scenario& winner) const {
  return 2 * std::max(warmup_ + duration_, longest_run_) + overhead_of(start_) +
         overhead_of(winner);
}

nanoseconds time_budget::left_for_searching(const model::scenario& winner) const {
  // One more pair's time covers the probes of the two, and a little is kept for slow starts.
  return (total_ * 97 / 100) - spent() - (start_.common.repeats + 1) * confirming_pair(winner);
}

int time_budget::confirming_repeats(const model::scenario& winner) const {
  const auto affordable = (total_ - spent()) * 9 / 10 / confirming_pair(winner);
  return repeats_given_ ? start_.common.repeats
                        : static_cast<int>(std::clamp<std::int64_t>(
                              affordable, start_.common.repeats, most_confirming_repeats));
}

}  // namespace cotenant::launcher
