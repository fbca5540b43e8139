#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/statistics/statistics.hpp"
#include "model/results/results.hpp"

namespace cotenant::analysis {

enum class point_status : std::uint8_t { ok, incomplete, failed, refused, not_run };
constexpr auto names_of(point_status) {
  return names("ok", "incomplete", "failed", "refused", "not-run");
}

/// With fewer samples, p99 is just the maximum.
constexpr std::uint64_t fewest_for_p99 = 100;

/// One worker, over all of a point's trials.
struct worker_summary {
  const worker_result* sample = nullptr;  ///< From the first trial, for what it was granted.
  estimate qps;
  std::optional<double> p50_ms;
  std::optional<double> p99_ms;
  std::optional<double> max_ms;
  std::optional<double> gb_per_s;
};

/// The figures of a group of workers that do the same work.
struct group_summary {
  std::optional<estimate> qps;
  std::optional<double> qps_per_worker;
  std::optional<double> gb_per_s;
  bool crosses_link = false;  ///< GB/s counts bytes over the link, rather than in device memory.
  std::optional<double> fairness;
  std::optional<double> submit_share;    ///< Per worker.
  std::optional<double> cpu_cores_used;  ///< In all.
  latency_histogram latency;             ///< Merged over workers and trials.
  std::optional<estimate> p50_ms;        ///< Mean of the trials' own percentiles.
  std::optional<estimate> p99_ms;
  std::map<std::string, estimate> qps_by_device;
  std::optional<std::int64_t> device_memory_bytes;

  std::optional<double> offered_qps;  ///< Rate at which queries arrived, in an open loop.
  std::uint64_t unfinished = 0;
  std::uint64_t late_starts = 0;
  bool overloaded = false;
  std::optional<bool> target_met;  ///< Null without a target, or with too few samples to tell.

  [[nodiscard]] const std::optional<estimate>& metric(metric_kind kind) const;
};

/// A point's statistics. A point with a failed trial has no figures: its others cannot be trusted.
struct point_summary {
  const point* source = nullptr;
  const machine_info* machine = nullptr;
  point_status status = point_status::not_run;
  std::optional<std::string> reason;
  std::vector<const trial*> trials;  ///< The successful trials.
  group_summary total;               ///< Empty for unlike tenants, whose queries do not add up.
  std::vector<group_summary> tenants;
  std::vector<worker_summary> workers;
  bool adds_up = true;             ///< The tenants are alike, so there is a total.
  std::optional<double> max_rate;  ///< What `rate max` found, if its trials met the target.

  [[nodiscard]] bool measured() const { return !trials.empty(); }
  /// The first tenant's settings.
  [[nodiscard]] model::settings settings() const { return source->scenario.settings_of(0); }
};

/// The summary refers to both arguments.
point_summary summarise(const point& measured, const machine_info& machine);

}  // namespace cotenant::analysis
