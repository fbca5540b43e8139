#pragma once

#include <optional>
#include <vector>

#include "analysis/causes/finding.hpp"
#include "analysis/statistics/summary.hpp"
#include "workloads/stage_times.hpp"

namespace cotenant::analysis {

/// One tenant's workers on one device.
struct tenant_evidence {
  std::size_t index = 0;
  model::settings settings;
  const group_summary* figures = nullptr;
  const worker_result* worker = nullptr;  ///< One of them.
  int workers = 0;
  double qps = 0;
  workloads::query_demand demand;  ///< Zero where the workload does not know it.
  std::optional<workloads::issue_pattern> pattern;
  std::optional<int> queues;  ///< Hardware queues, as counted by the probe.

  [[nodiscard]] bool has_resident_kernel() const {
    return pattern && pattern->has_resident_kernel();
  }
  [[nodiscard]] workloads::relief relief_from(workloads::bottleneck limit) const;
  /// Makes a finding this tenant's, with the workload's remedies and, unless it has advice already,
  /// the workload's advice.
  [[nodiscard]] finding with_relief(workloads::bottleneck limit, finding found) const;
};

/// All the evidence about one device at one point. Rules see nothing else.
struct device_evidence {
  const point_summary* summary = nullptr;
  const device_info* device = nullptr;
  device_probe ceilings;
  std::vector<tenant_evidence> loads;

  [[nodiscard]] int workers() const;
  [[nodiscard]] bool on_host() const { return device->backend == backend_kind::host; }

  /// Whether several processes have the device in turn rather than together.
  [[nodiscard]] bool time_sliced() const;

  /// The sum over tenants of QPS times one part of a query's work: a demand per second.
  [[nodiscard]] double demand(double workloads::query_demand::* part) const;

  /// The tenant with the greatest such demand.
  [[nodiscard]] const tenant_evidence& heaviest(double workloads::query_demand::* part) const;

  /// The time in which one of the tenant's workers completes one query, less other processes'
  /// turns.
  [[nodiscard]] double own_seconds_per_query(const tenant_evidence& load) const;
};

/// One for each device that the point's workers used.
std::vector<device_evidence> evidence_by_device(const point_summary& summary,
                                                const run_header& run);

/// Null if the ceilings were not measured, or the workload does not say how it issues its queries.
std::optional<workloads::stage_times> stage_times_of(const device_evidence& evidence,
                                                     const tenant_evidence& load);

}  // namespace cotenant::analysis
