#include "analysis/causes/turns.hpp"

#include <algorithm>

#include <boost/math/statistics/univariate_statistics.hpp>

namespace cotenant::analysis {
namespace {

// Two that take turns each lose over half the time. Interrupts and noisy neighbours take far less.
constexpr double most_lost_side_by_side = 0.35;

}  // namespace

void read_turns(const clock_watch& one, const clock_watch& other, std::optional<double> ticks_per_s,
                device_probe& into) {
  const std::uint64_t from = std::max(one.began, other.began);
  const std::uint64_t to = std::min(one.ended, other.ended);
  // The kernels did not overlap: either one started late or the device runs each kernel to its end.
  if (to <= from || 2 * (to - from) < one.ended - one.began) {
    return;
  }

  double lost = 0;
  std::vector<double> turns;
  std::vector<double> waits;
  for (const clock_watch* watch : {&one, &other}) {
    std::optional<std::uint64_t> resumed;
    for (const auto& [start, end] : watch->gaps) {
      if (start < from || end > to) {
        continue;
      }
      waits.push_back(static_cast<double>(end - start));
      lost += waits.back();
      if (resumed) {
        turns.push_back(static_cast<double>(start - *resumed));
      }
      resumed = end;
    }
  }
  into.side_by_side = lost / 2 / static_cast<double>(to - from) <= most_lost_side_by_side;
  if (into.side_by_side == true || turns.empty() || !ticks_per_s) {
    return;
  }
  // One wait is a switch away, the other's turn, and a switch back.
  const double us_per_tick = 1e6 / *ticks_per_s;
  const double switch_ticks =
      (boost::math::statistics::median(waits) - boost::math::statistics::median(turns)) / 2;
  into.timeslice_us = boost::math::statistics::median(turns) * us_per_tick;
  if (switch_ticks > 0) {
    into.switch_us = switch_ticks * us_per_tick;
  }
}

}  // namespace cotenant::analysis
