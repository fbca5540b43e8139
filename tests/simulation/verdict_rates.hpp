#pragma once

#include <vector>

#include "tests/simulation/queue_model.hpp"

namespace cotenant::testing {

// How often each verdict is given under default settings, on queues whose answers are known.

/// The queues of docs/method.md.
std::vector<queue_model> reference_queues();
/// Servers of under 100 QPS, for which the default budget is short.
std::vector<queue_model> slow_queues();

/// Shares of seeded runs, with a target at some multiple of the true p99.
struct verdict_rates {
  double met = 0;
  double missed = 0;
  double overloaded = 0;
  double keeps_up = 0;
  double covered = 0;  ///< The p99 has an interval, and that holds the truth.
  double reopened = 0;
  double mean_s = 0;  ///< The time of a run.
};

/// Without a target if `target_ms` is 0. A winner has the trials that `tune` gives it.
verdict_rates rates_at(const queue_model& queue, double load, double true_p99_ms, double target_ms,
                       int runs, bool is_winner = false);

struct search_rates {
  double above_limit = 0;
  double found = 0;
  double median_of_limit = 0;  ///< A search that finds nothing counts as 0.
  double longest_s = 0;
};

/// `rate max`, with the p99 at this load as its target.
search_rates search_rates_at(const queue_model& queue, double load, double true_p99_ms, int runs);

}  // namespace cotenant::testing
