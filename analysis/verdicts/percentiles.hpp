#pragma once

#include <functional>
#include <optional>

#include "analysis/statistics/statistics.hpp"
#include "model/results/histogram.hpp"

namespace cotenant::analysis {

/// The chance of error that each look at a verdict may have. docs/method.md gives the error rates
/// that result from all the looks of a run.
constexpr double error_of_a_look = 0.01;

/// Latencies that depend on each other, as those of a queue do.
struct latency_sample {
  const latency_histogram& answered;
  double failed = 0;                  ///< Queries that count as infinitely slow.
  double clustering = 1;              ///< So many queries say as much as one independent query.
  double weight = 1;                  ///< How many times each query counts.
  std::optional<interval> predicted;  ///< The factors by which a prediction may be off.

  /// Bounds in ms on the latency that a share `tail` of all queries exceeds. Each is wrong with a
  /// chance of about `error`. The upper one is infinite if there are too few queries.
  [[nodiscard]] interval bounds(double tail, double error) const;
};

/// The fewest queries that can bound a percentile from above: 459 for a p99.
double fewest_to_bound(double tail, double error = error_of_a_look);

/// The least factor on the evidence with which `decides` holds. Infinite if none is practical.
double factor_to_decide(const std::function<bool(double factor)>& decides);

}  // namespace cotenant::analysis
