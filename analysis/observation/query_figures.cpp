#include "analysis/observation/query_figures.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/causes/evidence/resource_use.hpp"

namespace cotenant::analysis {

std::optional<query_figures> query_figures_of(const point_summary& summary, std::size_t tenant) {
  const tenant_observation* const seen = summary.observed(tenant);
  const tenant_summary& stats = summary.tenants[tenant];
  if (seen == nullptr || !stats.qps) {
    return std::nullopt;
  }
  query_figures figures{.seen = seen};
  if (const auto busy_s = figures.per_query(seen->any_busy)) {
    figures.gpu_busy =
        std::min(*busy_s * stats.qps->mean / static_cast<double>(stats.qps_by_device.size()), 1.0);
  }
  if (!stats.offered_qps && stats.qps->mean > 0 && seen->used_cuda) {
    figures.overhead = std::max(1 - (seen->qps / stats.qps->mean), 0.0);
  }
  return figures;
}

std::optional<device_room> room_of(const device_activity& activity, const device_probe& ceilings) {
  constexpr double least_share = 0.005;
  if (!activity.sm_active || !activity.dram_active) {
    return std::nullopt;
  }
  resource_use use;
  add_counters(use, activity, 1);
  if (use.link_bytes() > 0 && !link_ceiling(use, ceilings)) {
    return std::nullopt;
  }
  const device_room room = std::ranges::max(
      {device_room{"SMs", *activity.sm_active},
       {"memory", *activity.dram_active},
       {"link", std::min(use.link_bytes() / link_ceiling(use, ceilings).value_or(HUGE_VAL), 1.0)}},
      {}, &device_room::share);
  return room.share >= least_share ? std::optional{room} : std::nullopt;
}

}  // namespace cotenant::analysis
