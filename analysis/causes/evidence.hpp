#pragma once

#include <optional>
#include <vector>

#include "analysis/causes/stage_times.hpp"
#include "analysis/statistics/summary.hpp"
#include "model/scenario/work.hpp"

namespace cotenant::analysis {

/// One tenant's workers on one device.
struct tenant_evidence {
  std::size_t index = 0;
  const model::settings* settings = nullptr;
  const group_summary* figures = nullptr;
  const worker_result* worker = nullptr;  ///< One of them.
  int workers = 0;
  double qps = 0;
  query_work work;
  std::optional<int> queues;  ///< As counted by the probe.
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
  [[nodiscard]] double demand(double query_work::* part) const;

  /// The tenant with the greatest such demand.
  [[nodiscard]] const tenant_evidence& heaviest(double query_work::* part) const;

  /// The time in which one of the tenant's workers completes one query, less other processes'
  /// turns.
  [[nodiscard]] double own_seconds_per_query(const tenant_evidence& load) const;
};

/// One for each device that the point's workers used.
std::vector<device_evidence> evidence_by_device(const point_summary& summary,
                                                const run_header& run);

/// Null if the ceilings were not measured.
std::optional<stage_times> stage_times_of(const device_evidence& evidence,
                                          const tenant_evidence& load);

}  // namespace cotenant::analysis
