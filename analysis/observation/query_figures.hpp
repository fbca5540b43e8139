#pragma once

#include <optional>
#include <string_view>

#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// A tenant's observation, for one query. Null where no query completed in the observed window.
struct query_figures {
  const tenant_observation* seen = nullptr;

  /// Share of the counted windows in which its kernels ran.
  std::optional<double> gpu_busy;
  /// Share of its QPS that observing cost. Null at a rate, where QPS cannot show it.
  std::optional<double> overhead;

  [[nodiscard]] std::optional<double> per_query(double per_second) const {
    return seen->qps > 0 ? std::optional{per_second / seen->qps} : std::nullopt;
  }
};

/// Null if the tenant was not seen.
std::optional<query_figures> query_figures_of(const point_summary& summary, std::size_t tenant);

/// How much more work of the same mix a device could take.
struct device_room {
  std::string_view fullest;  ///< "SMs", "memory" or "link".
  double share = 0;

  /// The most by which more replicas could multiply the QPS.
  [[nodiscard]] double most_gain() const { return 1 / share; }
};

/// Null without the counters or the link's ceiling, or if the device was next to idle.
std::optional<device_room> room_of(const device_activity& activity, const device_probe& ceilings);

}  // namespace cotenant::analysis
