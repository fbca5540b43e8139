#include "launcher/procedures/tuning/time_budget.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/statistics/summary.hpp"
#include "launcher/supervision/time_estimates.hpp"
#include "model/support/error.hpp"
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

}  // namespace

time_budget::time_budget(nanoseconds total, ipc::instant began, model::settings start,
                         const choice_list& given)
    : total_(total),
      began_(began),
      start_(std::move(start)),
      duration_(start_.duration),
      warmup_(start_.warmup),
      repeats_given_(given.find("repeats") != nullptr),
      slow_to_load_(workloads::workload_of(start_).traits().slow_to_load) {
  // Six such windows leave four fifths of the time to the search and to starting workers.
  const nanoseconds fair_window = total / 30;
  if (given.find("duration") == nullptr && !start_.replay) {
    duration_ = at_most(duration_, start_.start_delay + fair_window);
    if (start_.paced()) {
      // A target is accepted only from enough queries, which the confirming trials hold together.
      const double to_show_target =
          start_.has_latency_target() ? 1.2 * analysis::fewest_to_show_target / start_.repeats : 0;
      const double queries = std::max<double>(analysis::fewest_for_p99, to_show_target);
      duration_ = std::max(duration_,
                           at_most(24h, from_seconds(queries / start_.fixed_rate().value_or(1))));
    }
  }
  if (given.find("warmup") == nullptr) {
    warmup_ = at_most(warmup_, slow_to_load_ ? fair_window : fair_window / 5);
  }
  if (start_.paced() && start_.fixed_rate().value_or(0) * to_seconds(duration_) * start_.repeats <
                            analysis::fewest_for_p99) {
    throw input_error(
        fmt::format("duration: at this rate {} trials of {} hold fewer than the {} queries that a "
                    "p99 needs; raise it",
                    start_.repeats, duration_text(duration_), analysis::fewest_for_p99));
  }
  refuse_over(total, nanoseconds{});
}

void time_budget::refuse_over(nanoseconds limit, nanoseconds used) const {
  const nanoseconds least =
      used + (start_.repeats * confirming_pair(start_)) + (2 * search_trial_cost(start_));
  if (least > limit) {
    throw input_error(fmt::format(
        "budget: {} is too short; {} trials of {} each for the start and the winner, and the least "
        "search, take about {:.0f}s. Raise it, or lower {}",
        duration_text(total_), start_.repeats, duration_text(duration_),
        std::ceil(to_seconds(least)),
        start_.paced() ? "--repeats; a p99 needs 100 queries" : "--duration or --repeats"));
  }
}

model::settings time_budget::for_confirming(model::settings settings) const {
  settings.duration = duration_;
  settings.warmup = warmup_;
  return settings;
}

model::settings time_budget::for_searching(model::settings settings) const {
  // A rate settles within moments. A tail needs some hundreds of queries, and a program's are slow.
  constexpr double queries_for_a_tail = 300;
  const int shortened_by = slow_to_load_ || settings.has_latency_target() ? 3 : 8;
  const double expected_qps = settings.fixed_rate().value_or(best_qps_);
  constexpr double queries_for_a_rate = 10;
  const double queries =
      settings.paced() || settings.has_latency_target() ? queries_for_a_tail : queries_for_a_rate;
  const nanoseconds for_enough =
      expected_qps > 0 ? from_seconds(std::min(queries / expected_qps, to_seconds(duration_))) : 0s;
  settings.duration =
      settings.replay
          ? duration_
          : settings.start_delay +
                at_most(duration_ - settings.start_delay,
                        std::max<nanoseconds>({duration_ / shortened_by, for_enough, 20ms}));
  settings.warmup = slow_to_load_ ? warmup_ : at_most(warmup_, warmup_ / 4);
  return settings;
}

nanoseconds time_budget::guessed_overhead(const model::settings& settings) const {
  if (slow_to_load_) {
    return {};
  }
  // Each lane is verified, runs a first query, and drains after the window.
  const auto pattern =
      workloads::workload_of(settings).pattern(settings).value_or(workloads::issue_pattern{});
  const double queries = 4.0 * pattern.in_flight * settings.procs;
  return expected_trial_time(single_tenant(settings)) - settings.running_time() +
         from_seconds(best_qps_ > 0 && !settings.paced() ? queries / best_qps_ : 0);
}

nanoseconds time_budget::overhead_of(const model::settings& settings) const {
  if (const auto seen = overheads_.find(workloads::identity_of(single_tenant(settings)));
      seen != overheads_.end()) {
    return seen->second;
  }
  const double pace =
      guessed_so_far_ > 0s ? to_seconds(seen_so_far_) / to_seconds(guessed_so_far_) : 1;
  return from_seconds(pace * to_seconds(guessed_overhead(settings)));
}

void time_budget::charge(const model::settings& settings, nanoseconds overhead, double qps) {
  best_qps_ = std::max(best_qps_, qps);
  if (slow_to_load_) {
    exclude(overhead);
    return;
  }
  const bool is_first = overheads_.empty();
  nanoseconds& greatest = overheads_[workloads::identity_of(single_tenant(settings))];
  greatest = std::max(greatest, overhead);
  guessed_so_far_ += guessed_overhead(settings);
  seen_so_far_ += overhead;
  if (is_first) {
    // One slow start is no reason to give up, but the guess may have been far out.
    refuse_over(total_ * 2, spent());
  }
}

nanoseconds time_budget::search_trial_cost(const model::settings& settings) const {
  return std::max(for_searching(settings).running_time(), longest_run_) + overhead_of(settings);
}

nanoseconds time_budget::confirming_pair(const model::settings& winner) const {
  return 2 * std::max(warmup_ + duration_, longest_run_) + overhead_of(start_) +
         overhead_of(winner);
}

nanoseconds time_budget::left_for_searching(const model::settings& winner) const {
  // One more pair's time covers the probes of the two, and a little is kept for slow starts.
  return (total_ * 97 / 100) - spent() - (start_.repeats + 1) * confirming_pair(winner);
}

int time_budget::confirming_repeats(const model::settings& winner) const {
  const auto affordable = (total_ - spent()) * 9 / 10 / confirming_pair(winner);
  return repeats_given_ ? start_.repeats
                        : static_cast<int>(std::clamp<std::int64_t>(affordable, start_.repeats,
                                                                    most_confirming_repeats));
}

}  // namespace cotenant::launcher
