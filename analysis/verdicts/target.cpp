#include "analysis/verdicts/target.hpp"

#include <algorithm>

namespace cotenant::analysis {

std::optional<stall_summary> stalls_in(const latency_histogram& latency,
                                       std::span<const double> carried_in_ms, double limit_ms) {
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
  stalls.share_blocked = (stalled_ms - (static_cast<double>(stalls.count) * limit_ms)) / total_ms;
  return stalls;
}

}  // namespace cotenant::analysis
