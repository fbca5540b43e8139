#include "launcher/procedures/tuning/time_budget.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/statistics/summary.hpp"
#include "launcher/supervision/time_estimates.hpp"
#include "model/support/error.hpp"

namespace cotenant {
namespace {

using namespace std::chrono_literals;

constexpr int most_confirming_repeats = 5;

nanoseconds windows_of(const settings& values) { return values.warmup + values.duration; }

nanoseconds at_most(nanoseconds usual, nanoseconds limit) {
  return std::min<nanoseconds>(usual, std::chrono::ceil<std::chrono::milliseconds>(limit));
}

}  // namespace

time_budget::time_budget(nanoseconds whole, instant began, settings start, const choice_list& given)
    : whole_(whole),
      began_(began),
      asked_(start),
      start_(std::move(start)),
      repeats_given_(given.find("repeats") != nullptr) {
  // Six such windows leave four fifths of the time to the search and to starting workers.
  const nanoseconds fair_window = whole / 30;
  if (given.find("duration") == nullptr) {
    start_.duration = at_most(start_.duration, fair_window);
    if (start_.paced()) {
      start_.duration =
          std::max(start_.duration, at_most(24h, from_seconds(fewest_for_p99 / start_.rate.qps)));
    }
  }
  if (given.find("warmup") == nullptr) {
    start_.warmup = at_most(start_.warmup, start_.own_program() ? fair_window : fair_window / 5);
  }
  if (start_.paced() &&
      start_.rate.qps * to_seconds(start_.duration) * start_.repeats < fewest_for_p99) {
    throw input_error(
        fmt::format("duration: at this rate {} trials of {} hold fewer than the {} queries that a "
                    "p99 needs; raise it",
                    start_.repeats, duration_text(start_.duration), fewest_for_p99));
  }
  refuse_over(whole, nanoseconds{});
}

void time_budget::refuse_over(nanoseconds limit, nanoseconds used) const {
  const nanoseconds least =
      used + (start_.repeats * confirming_pair(asked_)) + (2 * search_trial_cost(asked_));
  if (least > limit) {
    throw input_error(fmt::format(
        "budget: {} is too short; {} trials of {} each for the start and the winner, and the least "
        "search, take about {:.0f}s. Raise it, or lower {}",
        duration_text(whole_), start_.repeats, duration_text(start_.duration),
        std::ceil(to_seconds(least)),
        start_.paced() ? "--repeats; a p99 needs 100 queries" : "--duration or --repeats"));
  }
}

settings time_budget::for_confirming(settings values) const {
  values.duration = start_.duration;
  values.warmup = start_.warmup;
  return values;
}

settings time_budget::for_searching(settings values) const {
  // A rate settles within moments. A tail needs some hundreds of queries, and a program's are slow.
  constexpr double queries_for_a_tail = 300;
  const int shortened_by = values.own_program() || values.slo_p99 ? 3 : 8;
  const double expected_qps = values.paced() ? values.rate.qps : best_qps_;
  constexpr double queries_for_a_rate = 10;
  const double queries = values.paced() || values.slo_p99 ? queries_for_a_tail : queries_for_a_rate;
  const nanoseconds for_enough =
      expected_qps > 0 ? from_seconds(std::min(queries / expected_qps, to_seconds(start_.duration)))
                       : 0s;
  values.duration = at_most(
      start_.duration, std::max<nanoseconds>({start_.duration / shortened_by, for_enough, 20ms}));
  values.warmup = values.own_program() ? start_.warmup : at_most(start_.warmup, start_.warmup / 4);
  return values;
}

nanoseconds time_budget::guessed_overhead(const settings& values) const {
  if (values.own_program()) {
    return {};
  }
  // Each lane is verified, runs a first query, and drains after the window.
  const double queries = 4.0 * values.inflight * values.procs;
  return expected_trial_time(single_tenant(values)) - windows_of(values) +
         from_seconds(best_qps_ > 0 && !values.paced() ? queries / best_qps_ : 0);
}

nanoseconds time_budget::overhead_of(const settings& values) const {
  if (const auto seen = overheads_.find(identity_of(single_tenant(values)));
      seen != overheads_.end()) {
    return seen->second;
  }
  const double pace =
      guessed_so_far_ > 0s ? to_seconds(seen_so_far_) / to_seconds(guessed_so_far_) : 1;
  return from_seconds(pace * to_seconds(guessed_overhead(values)));
}

void time_budget::charge(const settings& values, nanoseconds overhead, double qps) {
  best_qps_ = std::max(best_qps_, qps);
  if (values.own_program()) {
    excuse(overhead);
    return;
  }
  const bool is_first = overheads_.empty();
  nanoseconds& greatest = overheads_[identity_of(single_tenant(values))];
  greatest = std::max(greatest, overhead);
  guessed_so_far_ += guessed_overhead(values);
  seen_so_far_ += overhead;
  if (is_first) {
    // One slow start is no reason to give up, but the guess may have been far out.
    refuse_over(whole_ * 2, spent());
  }
}

nanoseconds time_budget::search_trial_cost(const settings& values) const {
  return windows_of(for_searching(values)) + overhead_of(values);
}

nanoseconds time_budget::confirming_pair(const settings& winner) const {
  return 2 * windows_of(start_) + overhead_of(asked_) + overhead_of(winner);
}

nanoseconds time_budget::left_for_searching(const settings& winner) const {
  // One more pair's time covers the probes of the two, and a little is kept for slow starts.
  return (whole_ * 97 / 100) - spent() - (start_.repeats + 1) * confirming_pair(winner);
}

int time_budget::confirming_repeats(const settings& winner) const {
  const auto affordable = (whole_ - spent()) * 9 / 10 / confirming_pair(winner);
  return repeats_given_ ? start_.repeats
                        : static_cast<int>(std::clamp<std::int64_t>(affordable, start_.repeats,
                                                                    most_confirming_repeats));
}

}  // namespace cotenant
