#pragma once

#include <optional>

#include "model/results/observation.hpp"
#include "model/results/probe.hpp"
#include "workloads/query_profile.hpp"

namespace cotenant::analysis {

/// What a tenant, or a whole device, asks of each resource in a second. It comes from what the
/// workload declares, what the observer saw and what the device's counters say, whichever there is.
struct resource_use {
  double upload_bytes = 0;
  double download_bytes = 0;
  double pageable_upload_bytes = 0;  ///< Part of the above.
  double pageable_download_bytes = 0;
  bool link_is_known = false;  ///< The workload declares its bytes, or its copies were observed.
  bool link_used_by_kernels = false;  ///< The counters show far more on the link than is known of.
  double memory_bytes = 0;
  double operations = 0;            ///< Multiply-adds. Only a workload can declare them.
  std::optional<double> sm_active;  ///< Share of the whole device, by its counters.
  std::optional<double> arithmetic_active;
  std::optional<double> tensor_active;
  std::optional<double> sm_estimate;  ///< The same from the kernels' sizes, which errs high.

  [[nodiscard]] double link_bytes() const { return upload_bytes + download_bytes; }

  /// Adds the amounts. What the counters say of a device is never a sum.
  void add(const resource_use& other);
};

resource_use declared_use(const workloads::query_demand& demand,
                          const std::optional<workloads::issue_pattern>& pattern, double qps,
                          bool on_host);

/// The copies of `qps` queries.
resource_use observed_use(const tenant_observation& seen, double qps);

/// Takes in what the counters say, multiplied by `scale`.
void add_counters(resource_use& use, const device_activity& counters, double scale);

/// The most bytes a second that the link carries in this mix of directions, by copies or by
/// kernels.
std::optional<double> link_ceiling(const resource_use& use, const device_probe& ceilings);

/// The most bytes a second that kernels on so many units read and write.
std::optional<double> memory_ceiling(const device_probe& ceilings, int units);

}  // namespace cotenant::analysis
