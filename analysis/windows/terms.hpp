#pragma once

#include <optional>
#include <vector>

#include "model/results/results.hpp"

namespace cotenant::analysis {

/// A target is not taken as met early until the windows have lasted this many mean latencies.
constexpr double latencies_to_trust = 30;

/// What one trial owes to the others of its point.
struct window_terms {
  std::vector<trial> earlier;  ///< Their queries count toward the verdicts.
  int trials_left = 1;         ///< This one included.
  double warmup_s = 0;         ///< The earlier ones took so long to settle.
  /// The least time to run. A program may be slow for its first seconds and seem steady meanwhile.
  double watch_s = 0;
  std::optional<double> allowed_s;  ///< What is left of the budget. Null for all of it.
  std::optional<double> planned_s;  ///< What is left of point::planned_s.
  /// A run that ends early ends on a lucky stretch more often than not. So it needs this many times
  /// the evidence that would decide a target at the end of the budget.
  double margin = 4;
  double settling_share = 0.5;  ///< The window may open anew during this part of the time.
  bool gives_up = false;        ///< It ends once its time is unlikely to show a target met.
};

/// The terms of a step of `rate max`. A search keeps its own distance from the target.
inline window_terms step_terms(double warmup_s = 0) {
  return {.warmup_s = warmup_s, .margin = 2, .settling_share = 0.25, .gives_up = true};
}

/// A server may answer in waves, so a window lasts at least this many of its shortest latency.
constexpr double fewest_waves = 3;

/// The window that a scenario's workloads would have if it could not grow.
nanoseconds usual_window(const model::scenario& scenario);

/// `budget`, with `auto` resolved for so many trials.
nanoseconds budget_of(const model::scenario& scenario, int repeats = 1);

/// The terms of a point's next trial. Null if its budget has no room for one.
std::optional<window_terms> terms_for(const point& planned);

}  // namespace cotenant::analysis
