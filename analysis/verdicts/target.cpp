#include "analysis/verdicts/target.hpp"

#include <algorithm>
#include <cmath>

#include <boost/math/special_functions/beta.hpp>

namespace cotenant::analysis {

bool shows_target(std::uint64_t queries, std::uint64_t over_target) {
  // The chance of seeing so few over it, were 1% of all queries over it.
  return over_target * 100 < queries &&
         boost::math::ibetac(static_cast<double>(over_target) + 1,
                             static_cast<double>(queries - over_target), 0.01) <= 0.01;
}

std::optional<double> queries_to_show_target(double share_over) {
  for (std::uint64_t queries = fewest_to_show_target; queries < 10'000'000;
       queries += queries / 20) {
    if (shows_target(queries, static_cast<std::uint64_t>(
                                  std::ceil(share_over * static_cast<double>(queries))))) {
      return static_cast<double>(queries);
    }
  }
  return std::nullopt;
}

std::optional<stall_summary> stalls_in(const latency_histogram& latency,
                                       std::span<const double> carried_in_ms, double least_ms) {
  constexpr double times_the_p99 = 10;
  const double limit_ms = std::max(least_ms, times_the_p99 * latency.quantile_ms(0.99).value_or(0));
  const latency_histogram::tail tail = latency.above(limit_ms);
  stall_summary stalls{.count = tail.count, .longest_ms = latency.quantile_ms(1).value_or(0)};
  double stalled_ms = tail.sum_ms;
  double total_ms = latency.mean_ms().value_or(0) * static_cast<double>(latency.count());
  for (const double ms : carried_in_ms) {
    total_ms += ms;
    if (ms > limit_ms) {
      ++stalls.count;
      stalled_ms += ms;
      stalls.longest_ms = std::max(stalls.longest_ms, ms);
    }
  }
  if (stalled_ms <= 0.01 * total_ms) {
    return std::nullopt;
  }
  stalls.share = std::min(stalled_ms / total_ms, 1.0);
  return stalls;
}

}  // namespace cotenant::analysis
