#include "analysis/statistics/summary.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/format.h>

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

void judge_load(group_summary& group, const model::settings& settings, double seconds) {
  const auto arrived = static_cast<double>(group.latency.count());
  if (settings.paced() && group.qps) {
    group.offered_qps = arrived / seconds;
    // A stall leaves a backlog too, but only overload leaves one all the time.
    group.overloaded &= group.qps->mean < *group.offered_qps;
  }
  const auto p99_ms = group.latency.quantile_ms(0.99);
  if (!settings.slo_p99 || !p99_ms) {
    return;
  }
  const bool met = !group.overloaded &&
                   group.unfinished * fewest_for_p99 <= group.latency.count() &&
                   *p99_ms <= to_seconds(*settings.slo_p99) * 1e3;
  if (!met || group.latency.count() >= fewest_for_p99) {
    group.target_met = met;
  }
}

void add_devices(group_summary& group, const std::vector<const trial*>& trials, std::size_t first,
                 std::size_t count) {
  std::map<std::string, std::vector<double>> qps;
  for (std::size_t number = 0; const trial* each : trials) {
    group.device_memory_bytes = 0;
    for (const worker_result& worker : std::span{each->workers}.subspan(first, count)) {
      qps.try_emplace(worker.device, trials.size()).first->second[number] +=
          worker.queries / each->window_s;
      group.device_memory_bytes =
          group.device_memory_bytes && worker.device_memory_bytes
              ? std::optional{*group.device_memory_bytes + *worker.device_memory_bytes}
              : std::nullopt;
    }
    ++number;
  }
  for (const auto& [device, samples] : qps) {
    group.qps_by_device[device] = estimate_of(samples).value_or(estimate{});
  }
}

group_summary summarise_group(const std::vector<const trial*>& trials, std::size_t first,
                              std::size_t count, const model::settings& settings) {
  group_summary group;
  std::vector<double> qps;
  std::vector<double> fairness;
  std::vector<double> submit;
  std::vector<double> cores;
  std::vector<double> p50;
  std::vector<double> p99;
  for (const trial* each : trials) {
    latency_histogram latency;
    std::vector<double> shares;
    std::optional<double> cores_used = 0;
    double queries = 0;
    for (const worker_result& worker : std::span{each->workers}.subspan(first, count)) {
      latency.merge(worker.latency);
      shares.push_back(worker.queries);
      queries += worker.queries;
      group.unfinished += worker.unfinished;
      group.late_starts += worker.late_starts;
      group.overloaded |= worker.backlogged;
      keep(submit, worker.submit_share);
      cores_used = cores_used && worker.cpu_cores_used
                       ? std::optional{*cores_used + *worker.cpu_cores_used}
                       : std::nullopt;
    }
    qps.push_back(queries / each->window_s);
    keep(fairness, fairness_of(shares));
    keep(cores, cores_used);
    keep(p50, latency.quantile_ms(0.5));
    keep(p99, latency.quantile_ms(0.99));
    group.latency.merge(latency);
  }
  group.qps = estimate_of(qps);
  if (const auto demand = workloads::workload_of(settings).demand(settings); demand && group.qps) {
    group.gb_per_s = group.qps->mean * demand->reported_bytes() / 1e9;
    group.crosses_link = demand->link_bytes() > 0;
  }
  group.qps_per_worker = mean_of(qps).value_or(0) / static_cast<double>(count);
  group.fairness = mean_of(fairness);
  group.submit_share = mean_of(submit);
  group.cpu_cores_used = mean_of(cores);
  group.p50_ms = estimate_of(p50);
  group.p99_ms = estimate_of(p99);
  add_devices(group, trials, first, count);
  return group;
}

worker_summary summarise_worker(const std::vector<const trial*>& trials, std::size_t index,
                                const std::optional<workloads::query_demand>& demand) {
  latency_histogram latency;
  std::vector<double> qps;
  for (const trial* each : trials) {
    latency.merge(each->workers[index].latency);
    qps.push_back(each->workers[index].queries / each->window_s);
  }
  const estimate mean_qps = estimate_of(qps).value_or(estimate{});
  return {.sample = &trials.front()->workers[index],
          .qps = mean_qps,
          .p50_ms = latency.quantile_ms(0.5),
          .p99_ms = latency.quantile_ms(0.99),
          .max_ms = latency.quantile_ms(1),
          .gb_per_s = demand ? std::optional{mean_qps.mean * demand->reported_bytes() / 1e9}
                             : std::nullopt};
}

void set_status(point_summary& summary) {
  const point& source = *summary.source;
  const auto failed = std::ranges::find_if(source.trials, [&](const trial& each) {
    return each.error && !source.has_measured(each.repeat);
  });
  if (source.refusal) {
    summary.status = point_status::refused;
    summary.reason = source.refusal;
    return;
  }
  if (failed != source.trials.end()) {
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

const std::optional<estimate>& group_summary::metric(metric_kind kind) const {
  if (kind == metric_kind::qps) {
    return qps;
  }
  return kind == metric_kind::p50 ? p50_ms : p99_ms;
}

point_summary summarise(const point& measured, const machine_info& machine) {
  point_summary summary{.source = &measured, .machine = &machine};
  set_status(summary);
  summary.tenants.resize(measured.scenario.tenants.size());
  summary.adds_up = summary.tenants.size() == 1 || workloads::tenants_alike(measured.scenario);
  if (!summary.measured()) {
    return summary;
  }

  for (std::size_t index = 0; const model::settings& each : measured.scenario.all_settings()) {
    const std::size_t first = summary.workers.size();
    const auto count = static_cast<std::size_t>(each.procs);
    summary.tenants[index] = summarise_group(summary.trials, first, count, each);
    judge_load(summary.tenants[index++], each,
               to_seconds(each.duration) * static_cast<double>(summary.trials.size()));
    const auto demand = workloads::workload_of(each).demand(each);
    for (std::size_t worker = first; worker < first + count; ++worker) {
      summary.workers.push_back(summarise_worker(summary.trials, worker, demand));
    }
  }
  if (const auto seeker = measured.scenario.tenant_seeking_rate();
      seeker && summary.tenants[*seeker].target_met == true) {
    summary.max_rate = measured.found_rate;
  }
  if (summary.tenants.size() == 1) {
    summary.total = summary.tenants.front();
  } else if (summary.adds_up) {
    summary.total = summarise_group(summary.trials, 0, summary.workers.size(), summary.settings());
  }
  return summary;
}

}  // namespace cotenant::analysis
