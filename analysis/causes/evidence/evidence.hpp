#pragma once

#include "analysis/causes/evidence/resource_use.hpp"
#include "analysis/causes/finding.hpp"
#include "analysis/statistics/slowdown.hpp"
#include "workloads/stage_times.hpp"

namespace cotenant::analysis {

/// One tenant's workers on one device.
struct tenant_evidence {
  std::size_t index = 0;
  model::settings settings;
  const tenant_summary* figures = nullptr;
  const worker_result* worker = nullptr;  ///< One of them.
  int workers = 0;
  int units = 0;  ///< Units that its workers have between them.
  double qps = 0;
  /// Seconds that a query takes of one worker: its share of a closed loop, or at a rate the time of
  /// serving it. 0 if no query completed.
  double period_s = 0;
  resource_use use;

  // What the workload declares.
  workloads::query_demand demand;  ///< Zero where the workload does not know it.
  std::optional<workloads::issue_pattern> pattern;
  std::optional<int> queues;  ///< Hardware queues, as counted by the probe.

  // What was observed. Each may be null.
  const tenant_observation* seen = nullptr;
  const tenant_observation* seen_alone = nullptr;
  const tenant_summary* alone = nullptr;

  [[nodiscard]] bool has_resident_kernel() const {
    return pattern && pattern->has_resident_kernel();
  }

  /// Whether the observer saw it complete queries on the device.
  [[nodiscard]] bool was_seen_working() const {
    return seen != nullptr && seen->used_cuda && seen->qps > 0 && period_s > 0;
  }

  /// An observed count or time, for one query. Observing slows the queries but hardly their
  /// kernels, so this carries over to the counted windows.
  [[nodiscard]] double per_query(double observed) const { return observed / seen->qps; }

  /// An observed time, as a share of `period_s`.
  [[nodiscard]] double share_of_period(double observed) const {
    return std::min(per_query(observed) / period_s, 1.0);
  }

  /// The observed delays of one kind that a tenant caused it.
  [[nodiscard]] double delay(delay_kind kind, std::size_t tenant) const;

  /// Whether it misses its target or does not keep up with its rate.
  [[nodiscard]] bool falls_short() const {
    return figures->target_met == false || figures->falls_behind();
  }

  /// Whether it misses its target here, and meets it alone.
  [[nodiscard]] bool misses_only_in_company() const {
    return figures->target_met == false && alone != nullptr && alone->target_met != false;
  }

  [[nodiscard]] workloads::relief relief_from(workloads::bottleneck limit) const;

  /// The finding, cured by the workload's relief from a bottleneck.
  [[nodiscard]] finding with_relief(workloads::bottleneck limit, finding found) const;
};

/// All the evidence about one device at one point. Attribution and the rules see nothing else.
struct device_evidence {
  const point_summary* summary = nullptr;
  const device_info* device = nullptr;
  device_probe ceilings;
  resource_use use;
  std::vector<tenant_evidence> loads;
  bool is_disturbed = false;  ///< A process that is not of this run was seen to use the device.

  [[nodiscard]] int workers() const;
  [[nodiscard]] bool on_host() const { return device->backend == backend_kind::host; }

  /// What the sensors saw in each trial.
  [[nodiscard]] std::vector<const device_conditions*> conditions() const;

  /// AMD's queues in the trial that had the most, or else as the probe saw them.
  [[nodiscard]] kfd_record fullest_runlist() const;

  /// Whether the site gives the job a share of the device through MPS.
  [[nodiscard]] bool has_site_share() const {
    return device->backend == backend_kind::cuda && loads.front().worker->cus.site_limit;
  }

  /// Whether several processes have the device in turn rather than together.
  [[nodiscard]] bool time_sliced() const;

  /// Whether the ceilings were measured. Without them the room on the device is unknown.
  [[nodiscard]] bool has_ceilings() const { return ceilings.memory_gb_per_s.has_value(); }

  /// How full the link, the memory and the fullest of all resources are. 0 where it is not known.
  [[nodiscard]] double link_share() const;
  [[nodiscard]] double memory_share() const;
  [[nodiscard]] double fullest_share() const;

  /// The time in which one of the tenant's workers completes one query, less other processes'
  /// turns.
  [[nodiscard]] double own_seconds_per_query(const tenant_evidence& load) const;
};

/// One for each device that the point's workers used.
std::vector<device_evidence> evidence_by_device(const point_summary& summary, const run_header& run,
                                                const interference& effects);

/// Null if the ceilings that it needs were not measured, or the workload does not say how it issues
/// its queries.
std::optional<workloads::stage_times> stage_times_of(const device_evidence& evidence,
                                                     const tenant_evidence& load);

/// How many times in a query a stream's kernels wait for a copy of their slice. At least 1.
double rounds_of(const workloads::issue_pattern& pattern);

}  // namespace cotenant::analysis
