#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "model/settings/settings.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::inline model {

/// What a worker has answered since its load began, the warm-up included.
struct flow_counts {
  double answered = 0;
  double latency_s = 0;  ///< The sum over those.
  double timed_out = 0;
  double failed = 0;    ///< Those that timed out included.
  double holdups = 0;   ///< How many of them have a holdup (see worker_result).
  double holdup_s = 0;  ///< The sum of those.
  double crowds = 0;    ///< For a server: the sum of the mean number in flight during each.

  /// These counts with `times` the others.
  [[nodiscard]] flow_counts plus(const flow_counts& more, double times = 1) const {
    return {answered + (times * more.answered),   latency_s + (times * more.latency_s),
            timed_out + (times * more.timed_out), failed + (times * more.failed),
            holdups + (times * more.holdups),     holdup_s + (times * more.holdup_s),
            crowds + (times * more.crowds)};
  }
};

/// Where a tenant's latency was heading when its window closed.
enum class latency_trend : std::uint8_t {
  unknown,
  level,     ///< It did not move, so no backlog grew.
  drifting,  ///< It was still on its way to another level.
  rising,    ///< It kept rising, and more queries in flight no longer brought more answers.
  swamped,   ///< Most queries had to be given up.
};
constexpr auto names_of(latency_trend) {
  return names("unknown", "level", "drifting", "rising", "swamped");
}

/// How one tenant's trial went over time.
///
/// Slow queries come in clusters, so n of them say only as much as n / clustering independent ones.
struct course_record {
  double settled_s = 0;  ///< How long it ran differently at first. 0 if it did not.
  latency_trend trend{};
  /// Each further request in flight added less latency than the time between two arrivals, so the
  /// server gains throughput as it fills.
  bool gains_from_crowding = false;
  double holdup_clustering = 1;
  std::array<double, latency_kinds> clustering{};  ///< By latency_kind. 0 if it is not known.
};

COTENANT_DECLARE_JSON(course_record)

}  // namespace cotenant::inline model
