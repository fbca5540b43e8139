#include "launcher/tuning/time_budget.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "launcher/running/worker_setup.hpp"
#include "model/error.hpp"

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
      start_(std::move(start)),
      repeats_given_(given.find("repeats") != nullptr) {
  // Six such windows leave four fifths of the time to the search and to starting workers.
  const nanoseconds fair_window = whole / 30;
  if (given.find("duration") == nullptr) {
    start_.duration = at_most(start_.duration, fair_window);
  }
  if (given.find("warmup") == nullptr) {
    start_.warmup = at_most(start_.warmup, start_.own_program() ? fair_window : fair_window / 5);
  }
  const nanoseconds least =
      start_.repeats * confirming_pair(start_) + 2 * search_trial_cost(start_);
  if (least > whole) {
    throw input_error(fmt::format(
        "budget: {} is too short; {} trials each of the start and the winner, and the least "
        "search, take about {:.0f}s. Raise it, or lower --duration or --repeats",
        duration_text(whole), start_.repeats, std::ceil(to_seconds(least))));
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
  const nanoseconds for_a_tail =
      values.paced() ? from_seconds(queries_for_a_tail / values.rate.qps) : 0s;
  values.duration = at_most(
      start_.duration, std::max<nanoseconds>({start_.duration / shortened_by, for_a_tail, 20ms}));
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
  if (const auto seen = overheads_.find(identity_of(single_tenant(for_searching(values))));
      seen != overheads_.end()) {
    return seen->second;
  }
  const double pace =
      guessed_so_far_ > 0s ? to_seconds(seen_so_far_) / to_seconds(guessed_so_far_) : 1;
  return from_seconds(pace * to_seconds(guessed_overhead(values)));
}

void time_budget::charge(const settings& values, nanoseconds took, double qps) {
  const settings tried = for_searching(values);
  const nanoseconds overhead = std::max<nanoseconds>(took - windows_of(tried), 0s);
  if (values.own_program()) {
    excuse(overhead);
    return;
  }
  best_qps_ = std::max(best_qps_, qps);
  nanoseconds& greatest = overheads_[identity_of(single_tenant(tried))];
  greatest = std::max(greatest, overhead);
  guessed_so_far_ += guessed_overhead(values);
  seen_so_far_ += overhead;
}

nanoseconds time_budget::search_trial_cost(const settings& values) const {
  return windows_of(for_searching(values)) + overhead_of(values);
}

nanoseconds time_budget::confirming_pair(const settings& winner) const {
  return 2 * windows_of(start_) + overhead_of(start_) + overhead_of(winner);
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
