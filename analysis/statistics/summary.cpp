#include "analysis/statistics/summary.hpp"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <span>
#include <utility>

#include <boost/math/statistics/univariate_statistics.hpp>
#include <fmt/format.h>

#include "analysis/verdicts/verdicts.hpp"
#include "workloads/catalog.hpp"
#include "workloads/query_profile.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

std::optional<double> mean_of(const std::vector<double>& samples) {
  const auto value = estimate_of(samples);
  return value ? std::optional{value->mean} : std::nullopt;
}

void keep(std::vector<double>& samples, std::optional<double> sample) {
  if (sample) {
    samples.push_back(*sample);
  }
}

void drop_intervals_of_lower_bounds(tenant_summary& stats) {
  if (stats.p99_is_lower_bound()) {
    stats.p99_ci95 = stats.mean_ci95 = std::nullopt;
  }
}

void add_devices(tenant_summary& stats, const keyed_trials& keyed, std::size_t first,
                 std::size_t count) {
  std::map<std::string, sample_set> qps;
  for (std::size_t index = 0; const trial* each : keyed.trials) {
    std::map<std::string, double> queries;
    double leaders_qps = 0;
    stats.device_memory_bytes = 0;
    for (const worker_result& worker : std::span{each->workers}.subspan(first, count)) {
      leaders_qps = worker.counts_queries() ? each->qps_of(worker) : leaders_qps;
      queries[worker.device] += leaders_qps / (worker.group ? std::max(worker.group->ranks, 1) : 1);
      stats.device_memory_bytes =
          stats.device_memory_bytes && worker.device_memory_bytes
              ? std::optional{*stats.device_memory_bytes + *worker.device_memory_bytes}
              : std::nullopt;
    }
    for (const auto& [device, sum] : queries) {
      qps[device].add(keyed.keys[index], sum, keyed.weight_of(*each));
    }
    ++index;
  }
  for (const auto& [device, samples] : qps) {
    stats.qps_by_device[device] = samples.estimate().value_or(estimate{});
  }
}

void add_ranges(tenant_summary& stats, const trial& first_trial, std::size_t worker) {
  if (first_trial.predicted.empty()) {
    return;
  }
  const tenant_prediction& own = stats.predicted.emplace(
      first_trial.predicted[static_cast<std::size_t>(first_trial.workers[worker].tenant)]);
  const interval speed = factors_of(own.qps);
  stats.qps_samples.set_range(speed);
  stats.p99_samples.set_range(factors_of(own.latency));
  stats.mean_samples.set_range(factors_of(own.latency));
  if (stats.score) {
    const interval score = stats.score->better == score_direction::higher
                               ? speed
                               : interval{1 / speed.high, 1 / speed.low};
    stats.score->speeds.set_range(speed);
    stats.score->per_copy.set_range(score);
    stats.score->totals.set_range(score);
  }
}

tenant_summary summarise_workers(const keyed_trials& keyed, std::size_t first, std::size_t count,
                                 const model::settings& settings) {
  tenant_summary stats{program_figures_of(keyed, first, count, settings)};
  bool has_progress = true;
  stats.qps_samples = stats.p99_samples = sample_set{keyed.keys_are_arrivals};

  std::vector<double> fairness;
  std::vector<double> submit;
  std::vector<double> cores;
  std::size_t counting = count;
  for (std::size_t index = 0; const trial* each : keyed.trials) {
    latency_histogram latency;
    std::vector<double> shares;
    std::optional<double> cores_used = 0;
    double qps = 0;
    for (const worker_result& worker : std::span{each->workers}.subspan(first, count)) {
      latency.merge(worker.latency);
      if (worker.counts_queries()) {
        shares.push_back(worker.queries);
      }
      qps += each->qps_of(worker);
      has_progress &= worker.has_progress;
      stats.unfinished += worker.unfinished;
      stats.late_starts += worker.late_starts;
      stats.starved |= worker.starved;
      keep(submit, worker.submit_share);
      cores_used = cores_used && worker.cpu_cores_used
                       ? std::optional{*cores_used + *worker.cpu_cores_used}
                       : std::nullopt;
    }
    const std::uint64_t key = keyed.keys[index++];
    stats.qps_samples.add(key, qps, keyed.weight_of(*each));
    counting = shares.size();
    // One group has nobody to share its queries with.
    keep(fairness,
         counting > 1 || !each->workers[first].group ? fairness_of(shares) : std::nullopt);
    keep(cores, cores_used);
    stats.p99_samples.add(key, latency.quantile_ms(0.99));
    stats.mean_samples.add(key, latency.mean_ms());
    stats.latency.merge(latency);
  }
  if (!has_progress) {
    stats.qps_samples = {};
    fairness.clear();
  }
  add_ranges(stats, *keyed.trials.front(), first);
  stats.qps = stats.qps_samples.estimate();
  if (const auto demand = workloads::query_of(settings).demand; demand && stats.qps) {
    stats.gb_per_s = stats.qps->mean * demand->reported_bytes() / 1e9;
    stats.crosses_link = demand->link_bytes() > 0;
  }
  if (stats.qps) {
    stats.qps_per_worker =
        stats.qps->mean / static_cast<double>(std::max<std::size_t>(counting, 1));
    add_devices(stats, keyed, first, count);
  }
  stats.fairness = mean_of(fairness);
  stats.submit_share = mean_of(submit);
  stats.cpu_cores_used = mean_of(cores);
  stats.p99_ci95 = interval_around(stats.p99_ms(), stats.p99_samples);
  stats.mean_ci95 = interval_around(stats.latency.mean_ms(), stats.mean_samples);
  return stats;
}

worker_summary summarise_worker(const keyed_trials& keyed, std::size_t index,
                                const std::optional<workloads::query_demand>& demand) {
  latency_histogram latency;
  sample_set qps;
  for (std::size_t number = 0; const trial* each : keyed.trials) {
    latency.merge(each->workers[index].latency);
    qps.add(keyed.keys[number++], each->qps_of(each->workers[index]), keyed.weight_of(*each));
  }
  const estimate mean_qps = qps.estimate().value_or(estimate{});
  return {.sample = &keyed.trials.front()->workers[index],
          .qps = mean_qps,
          .p50_ms = latency.quantile_ms(0.5),
          .p99_ms = latency.quantile_ms(0.99),
          .max_ms = latency.quantile_ms(1),
          .gb_per_s = demand ? std::optional{mean_qps.mean * demand->reported_bytes() / 1e9}
                             : std::nullopt};
}

/// The median, because in a short window the device's counters are now and then far off.
std::map<std::string, device_activity> median_activity(const std::vector<const trial*>& trials) {
  std::map<std::string, std::vector<device_activity>> samples;
  for (const trial* each : trials) {
    for (const device_conditions& conditions : each->conditions) {
      if (conditions.activity) {
        samples[conditions.device].push_back(*conditions.activity);
      }
    }
  }
  std::map<std::string, device_activity> medians;
  for (const auto& [device, all] : samples) {
    for (const auto figure : device_activity::figures) {
      std::vector<double> values;
      for (const device_activity& each : all) {
        keep(values, each.*figure);
      }
      medians[device].*figure =
          values.empty() ? std::nullopt : std::optional{boost::math::statistics::median(values)};
    }
  }
  return medians;
}

void set_status(point_summary& summary) {
  const point& source = *summary.source;

  if (source.refusal) {
    summary.status = point_status::refused;
    summary.reason = source.refusal;
    return;
  }
  if (const trial* const failed = source.standing_failure()) {
    summary.status = point_status::failed;
    summary.reason = failed->error;
    return;
  }
  for (const trial& each : source.trials) {
    if (!each.error) {
      summary.trials.push_back(&each);
    }
  }
  summary.status = point_status::ok;
  if (summary.trials.empty() || std::cmp_less(summary.trials.size(), source.repeats)) {
    summary.status = summary.measured() ? point_status::incomplete : point_status::not_run;
    summary.reason = fmt::format("{} of {} trials ran", summary.trials.size(), source.repeats);
  }
}

}  // namespace

double tenant_summary::evidence_needed() const {
  double factor = load_evidence_needed;
  for (const target_verdict& each : targets | std::views::values) {
    factor = std::max(factor, each.evidence_needed);
  }
  return target_met.has_value() && !targets.empty() ? 1 : factor;
}

bool point_summary::is_over_a_target() const {
  return std::ranges::any_of(tenants, [](const tenant_summary& tenant) {
    return std::ranges::any_of(tenant.targets | std::views::values,
                               [](const target_verdict& each) { return each.strain > 1.0; });
  });
}

double point_summary::measured_s() const {
  return sum_of(trials, [](const trial* each) { return each->window_s; });
}

const tenant_observation* point_summary::observed(std::size_t tenant) const {
  return tenant < source->observed.size() && !source->observed[tenant].problem
             ? &source->observed[tenant]
             : nullptr;
}

std::optional<device_activity> point_summary::activity_on(const device_info& device) const {
  const auto found = activity.find(device.label());
  return found != activity.end() ? std::optional{found->second} : std::nullopt;
}

std::optional<double> point_summary::joules_per_query() const {
  double watts = 0;
  for (const auto& used : total.qps_by_device) {
    const auto found = activity.find(used.first);
    if (found == activity.end() || !found->second.watts) {
      return std::nullopt;
    }
    watts += found->second.watts.value_or(0);
  }
  return total.qps && total.qps->mean > 0 ? std::optional{watts / total.qps->mean} : std::nullopt;
}

const worker_result* point_summary::worker_of(std::size_t tenant) const {
  const auto found = std::ranges::find_if(workers, [&](const worker_summary& each) {
    return std::cmp_equal(each.sample->tenant, tenant);
  });
  return found == workers.end() ? nullptr : found->sample;
}

std::optional<bool> point_summary::targets_met() const {
  const auto any_with = [&](std::optional<bool> met) {
    return std::ranges::any_of(tenants, [&](const tenant_summary& each) {
      return !each.targets.empty() && each.target_met == met;
    });
  };
  if (any_with(false)) {
    return false;
  }
  return any_with(std::nullopt) ? std::nullopt : std::optional{true};
}

point_summary summarise(const point& measured, const machine_info& machine) {
  point_summary summary{.source = &measured, .machine = &machine};
  set_status(summary);
  summary.tenants.resize(measured.scenario.tenants.size());
  summary.adds_up = summary.tenants.size() == 1 || workloads::tenants_alike(measured.scenario);
  if (!summary.measured()) {
    return summary;
  }

  const keyed_trials keyed{measured.scenario, summary.trials};
  summary.independent_trials = keyed.independent();
  summary.activity = median_activity(summary.trials);
  for (std::size_t index = 0; const model::settings& each : measured.scenario.all_settings()) {
    const std::size_t first = summary.workers.size();
    const auto count = static_cast<std::size_t>(each.procs);
    tenant_summary& stats = summary.tenants[index++] = summarise_workers(keyed, first, count, each);
    stats.ranks = rank_figures_of(keyed, first, each);
    judge(stats, measured, keyed, first, each);
    drop_intervals_of_lower_bounds(stats);
    const auto demand = workloads::query_of(each).demand;
    for (std::size_t worker = first; worker < first + count; ++worker) {
      summary.workers.push_back(summarise_worker(keyed, worker, demand));
    }
  }

  if (summary.tenants.size() == 1) {
    summary.total = summary.tenants.front();
  } else if (summary.adds_up) {
    summary.total = summarise_workers(keyed, 0, summary.workers.size(), summary.settings());
    // An undecided tenant leaves the total undecided, unless another is overloaded.
    summary.total.keeps_up = std::ranges::min(summary.tenants, {}, [](const tenant_summary& each) {
                               return each.keeps_up ? 2 * static_cast<int>(*each.keeps_up) : 1;
                             }).keeps_up;
    drop_intervals_of_lower_bounds(summary.total);
  }
  for (std::size_t tenant = 0; tenant < summary.tenants.size(); ++tenant) {
    judge_figures(summary, {summary, tenant});
  }
  return summary;
}

}  // namespace cotenant::analysis
