#include "analysis/causes/evidence/resource_use.hpp"

#include <algorithm>
#include <cmath>

namespace cotenant::analysis {

void resource_use::add(const resource_use& other) {
  upload_bytes += other.upload_bytes;
  download_bytes += other.download_bytes;
  memory_bytes += other.memory_bytes;
  operations += other.operations;
  if (other.sm_estimate) {
    sm_estimate = sm_estimate.value_or(0) + *other.sm_estimate;
  }
}

resource_use declared_use(const workloads::query_demand& demand,
                          const std::optional<workloads::issue_pattern>& pattern, double qps,
                          bool on_host) {
  const workloads::memory_kind memory = pattern ? pattern->memory : workloads::memory_kind::pinned;
  // Mapped memory is across the link on a GPU, and on the host it is just memory.
  const bool mapped = memory == workloads::memory_kind::mapped;
  const double crossing = mapped && on_host ? 0 : qps;
  const double pageable = memory == workloads::memory_kind::pageable && !on_host ? qps : 0;
  return {.upload_bytes = crossing * demand.upload_bytes,
          .download_bytes = crossing * demand.download_bytes,
          .pageable_upload_bytes = pageable * demand.upload_bytes,
          .pageable_download_bytes = pageable * demand.download_bytes,
          .link_is_known = demand.link_bytes() + demand.kernel_bytes > 0,
          .memory_bytes = mapped && !on_host ? 0 : qps * demand.kernel_bytes,
          .operations = qps * demand.operations};
}

resource_use observed_use(const tenant_observation& seen, double qps) {
  const double scale = seen.qps > 0 ? qps / seen.qps : 0;
  const copied_bytes& copied = seen.copied;
  return {.upload_bytes = scale * (copied.pinned_up + copied.pageable_up),
          .download_bytes = scale * (copied.pinned_down + copied.pageable_down),
          .pageable_upload_bytes = scale * copied.pageable_up,
          .pageable_download_bytes = scale * copied.pageable_down,
          .link_is_known = true};
}

void add_counters(resource_use& use, const device_activity& counters, double scale) {
  const auto scaled = [&](std::optional<double> share) {
    return share ? std::optional{std::min(*share * scale, 1.0)} : std::nullopt;
  };
  use.sm_active = scaled(counters.sm_active);
  use.arithmetic_active = scaled(counters.arithmetic_active);
  use.tensor_active = scaled(counters.tensor_active);
  // The declared bytes include those that caches serve, which the counters do not see.
  use.memory_bytes = std::max(use.memory_bytes, counters.dram_gb_per_s.value_or(0) * 1e9 * scale);

  // On the link the counters include headers and commands: 7% more than the bytes of a large copy,
  // and several GB/s for a stream of launches.
  constexpr double payload = 1 / 1.07;
  constexpr double least_bytes = 8e9;
  const double up = counters.upload_gb_per_s.value_or(0) * 1e9 * payload * scale;
  const double down = counters.download_gb_per_s.value_or(0) * 1e9 * payload * scale;
  if (up + down > std::max(2 * use.link_bytes(), least_bytes)) {
    use.upload_bytes = up;
    use.download_bytes = down;
    use.link_used_by_kernels = use.link_is_known;
  }
}

std::optional<double> link_ceiling(const resource_use& use, const device_probe& ceilings) {
  if (!ceilings.h2d_gb_per_s || !ceilings.d2h_gb_per_s || !ceilings.pipeline_gb_per_s ||
      use.link_bytes() <= 0) {
    return std::nullopt;
  }
  // Each probe shows what a direction can carry, and the one of that direction alone may have
  // been unlucky.
  const double two_to_one =
      std::max(*ceilings.pipeline_gb_per_s, ceilings.mapped_gb_per_s.value_or(0));
  const bool mostly_up = use.upload_bytes >= 1.5 * use.download_bytes;
  const double both_ways =
      std::max(two_to_one, mostly_up ? 0 : ceilings.duplex_gb_per_s.value_or(0));
  const double seconds =
      std::max({use.upload_bytes / std::max(*ceilings.h2d_gb_per_s, two_to_one * 2 / 3),
                use.download_bytes / std::max(*ceilings.d2h_gb_per_s, two_to_one / 3),
                use.link_bytes() / both_ways});
  return use.link_bytes() / seconds * 1e9;
}

std::optional<double> memory_ceiling(const device_probe& ceilings, int units) {
  if (!ceilings.memory_gb_per_s) {
    return std::nullopt;
  }
  return 1e9 * std::min(*ceilings.memory_gb_per_s,
                        ceilings.unit_memory_gb_per_s.value_or(HUGE_VAL) * units);
}

}  // namespace cotenant::analysis
