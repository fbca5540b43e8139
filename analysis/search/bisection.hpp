#pragma once

#include <functional>
#include <optional>

namespace cotenant::analysis {

/// Two values, in either order, between which a condition stops holding. Neither has to have been
/// tried.
struct bracket {
  double passing;
  double failing;
};

struct bisection_rules {
  /// For values that are not whole: whether the bracket is narrow enough. Without it, values are
  /// whole, and the search ends when the two are neighbours.
  std::function<bool(bracket)> is_narrow;
  /// Where to begin, in place of the middle. The strides from it double until both a pass and a
  /// failure have been seen:
  ///
  ///     failing  .  .  guess  1  .  2  .  .  .  4  passing
  std::optional<double> guess;
};

/// Narrows a bracket. `passes` gives null to end the search early.
bracket bisect(bracket range, const std::function<std::optional<bool>(double)>& passes,
               const bisection_rules& rules = {});

}  // namespace cotenant::analysis
