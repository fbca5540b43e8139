#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/statistics/program_figures.hpp"
#include "analysis/statistics/rank_figures.hpp"
#include "analysis/statistics/samples.hpp"
#include "analysis/verdicts/overload.hpp"
#include "analysis/verdicts/target.hpp"
#include "model/results/results.hpp"

namespace cotenant::analysis {

enum class point_status : std::uint8_t { ok, incomplete, failed, refused, not_run };
constexpr auto names_of(point_status) {
  return names("ok", "incomplete", "failed", "refused", "not-run");
}

/// One worker, over all of a point's trials.
struct worker_summary {
  const worker_result* sample = nullptr;  ///< From the first trial, for what it was granted.
  estimate qps;
  std::optional<double> p50_ms;
  std::optional<double> p99_ms;
  std::optional<double> max_ms;
  std::optional<double> gb_per_s;
};

/// The figures of one tenant, or the total of tenants that do the same work.
struct tenant_summary : program_figures, load_judgement {
  std::optional<estimate> qps;  ///< Null if nothing showed their progress.
  std::optional<double> qps_per_worker;
  std::optional<double> gb_per_s;
  bool crosses_link = false;  ///< GB/s counts bytes over the link, rather than in device memory.
  std::optional<double> fairness;
  std::optional<double> submit_share;    ///< Per worker.
  std::optional<double> cpu_cores_used;  ///< In all.
  latency_histogram latency;             ///< Merged over workers and trials.
  std::optional<interval> p99_ci95;      ///< Null if the p99 is a lower bound.
  std::optional<interval> mean_ci95;
  /// Each trial's own figures.
  sample_set qps_samples;
  sample_set p99_samples;
  sample_set mean_samples;
  sample_set rate_samples;  ///< The rates that `rate max` confirmed.
  /// The queries of a group are divided evenly over its ranks.
  std::map<std::string, estimate> qps_by_device;
  std::optional<rank_figures> ranks;
  std::optional<std::int64_t> device_memory_bytes;

  std::optional<double> offered_qps;  ///< Rate at which queries arrived, in an open loop.
  std::uint64_t unfinished = 0;
  std::uint64_t late_starts = 0;

  std::optional<tenant_prediction> predicted;  ///< Its intervals are then ranges.
  bool starved = false;
  std::optional<stall_summary> stalls;

  std::map<std::string, target_verdict> targets;  ///< By the name of the setting, or the figure.

  /// Whether all targets are met. Null without a target, and if that is undecided.
  std::optional<bool> target_met;
  std::optional<double> goodput_qps;  ///< Queries a second within every limit for a latency.
  std::optional<double> max_rate;     ///< What `rate max` found, if its trials met the target.
  std::optional<interval> max_rate_ci95;

  /// 0 if it is not known.
  [[nodiscard]] double mean_qps() const { return qps ? qps->mean : 0; }
  [[nodiscard]] double mean_speed() const { return speeds().mean().value_or(0); }
  [[nodiscard]] std::optional<double> p99_ms() const { return latency.quantile_ms(0.99); }

  [[nodiscard]] std::optional<estimate> total_score() const {
    return score ? score->totals.estimate() : std::nullopt;
  }

  /// Whether its speed is the programs' own total score rather than QPS.
  [[nodiscard]] bool goes_by_score() const { return total_score().has_value(); }

  /// The samples of its speed: of its total score if it has one, or else of QPS. More is faster.
  [[nodiscard]] const sample_set& speeds() const {
    return score && goes_by_score() ? score->speeds : qps_samples;
  }
  [[nodiscard]] double error_share() const {
    const auto errors = static_cast<double>(error_count());
    return errors > 0 ? errors / (errors + static_cast<double>(latency.count())) : 0;
  }
  /// Whether over 1% of its requests got no good answer.
  [[nodiscard]] bool has_many_errors() const {
    return error_count() * fewest_for_p99 > latency.count() + error_count();
  }

  [[nodiscard]] bool falls_behind() const { return overloaded() || has_many_errors(); }
  [[nodiscard]] const latency_histogram* latencies(latency_kind kind) const {
    return latencies_of(kind, latency, tokens);
  }
  /// How many times as much measuring would decide its load and its targets for percentiles.
  [[nodiscard]] double evidence_needed() const;

  /// Whether so many queries failed or never finished, or the queue grew so, that the p99 is only a
  /// lower bound.
  [[nodiscard]] bool p99_is_lower_bound() const {
    return overloaded() ||
           (unfinished + error_count()) * fewest_for_p99 > latency.count() + error_count();
  }
};

/// A point's statistics. A point with a failed trial has no figures: its others cannot be trusted.
struct point_summary {
  const point* source = nullptr;
  const machine_info* machine = nullptr;
  point_status status = point_status::not_run;
  std::optional<std::string> reason;
  std::vector<const trial*> trials;  ///< The successful trials.
  tenant_summary total;              ///< Empty for unlike tenants, whose queries do not add up.
  std::vector<tenant_summary> tenants;
  std::vector<worker_summary> workers;
  std::map<std::string, device_activity> activity;  ///< By device, and the median of the trials.
  bool adds_up = true;                              ///< The tenants are alike, so there is a total.
  std::size_t independent_trials = 0;  ///< Trials that repeat each other's arrivals count as one.

  [[nodiscard]] bool measured() const { return !trials.empty(); }
  [[nodiscard]] bool is_predicted() const { return scenario().common.is_predicted(); }
  /// The time for which its windows were open.
  [[nodiscard]] double measured_s() const;
  /// Whether all the targets that it has figures for are met. Null if that is undecided.
  [[nodiscard]] std::optional<bool> targets_met() const;
  /// Whether some figure lies outside its target, even if too few queries ran to be sure of that.
  [[nodiscard]] bool is_over_a_target() const;
  /// Null if the tenant had no observed window, or could not be seen in it.
  [[nodiscard]] const tenant_observation* observed(std::size_t tenant) const;

  /// Null if the device's counters were not read.
  [[nodiscard]] std::optional<device_activity> activity_on(const device_info& device) const;

  /// The devices' energy, idle power included. Null unless the queries add up.
  [[nodiscard]] std::optional<double> joules_per_query() const;

  /// A tenant's first worker. Null unless the point was measured.
  [[nodiscard]] const worker_result* worker_of(std::size_t tenant) const;

  [[nodiscard]] const model::scenario& scenario() const { return source->scenario; }
  [[nodiscard]] model::settings settings(std::size_t tenant = 0) const {
    return scenario().settings_of(tenant);
  }
};

inline interval factors_of(const error_band& band) {
  return {band.low, band.high.value_or(HUGE_VAL)};
}

/// The summary refers to both arguments.
point_summary summarise(const point& measured, const machine_info& machine);

}  // namespace cotenant::analysis
