#include "analysis/causes/evidence/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>

#include "analysis/lists.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {

namespace {

int units_between(const tenant_evidence& load, const device_info& device) {
  unit_set masks;
  for (const unit_set& each : load.settings.cu_masks | std::views::take(load.workers)) {
    masks.insert(each.begin(), each.end());
  }
  return std::clamp(
      masks.empty() ? load.workers * load.worker->cus.granted : static_cast<int>(masks.size()), 1,
      device.backend == backend_kind::hip
          ? std::max(load.worker->cus.site_limit.value_or(device.units), 1)
          : device.units);
}

double period_of(const tenant_evidence& load, const point_summary& summary) {
  service_record served;
  for (const trial* each : summary.trials) {
    for (const worker_result& worker : each->workers) {
      if (std::cmp_equal(worker.tenant, load.index)) {
        served.merge(worker.service);
      }
    }
  }
  if (load.qps <= 0) {
    return 0;
  }
  const double in_a_closed_loop =
      load.figures->ranks ? 1 / load.figures->qps_per_worker.value_or(1) : load.workers / load.qps;
  return served.count > 0 ? std::min(served.mean_s(), in_a_closed_loop) : in_a_closed_loop;
}

resource_use known_use_of(const tenant_evidence& load, const device_evidence& evidence) {
  resource_use use = declared_use(load.demand, load.pattern, load.qps, evidence.on_host());
  if (!use.link_is_known && load.seen != nullptr) {
    use = observed_use(*load.seen, load.qps);
  }
  if (load.was_seen_working()) {
    const double units = static_cast<double>(load.worker->cus.granted) / evidence.device->units;
    use.sm_estimate =
        std::min(load.per_query(load.seen->busy) * load.qps * load.seen->width * units, 1.0);
  }
  return use;
}

/// The counters see only a whole device, so beside others a tenant's part comes from its run alone,
/// or else from its profile.
void add_own_counters(tenant_evidence& load, const device_evidence& evidence,
                      const point_summary* baseline) {
  const std::string device = evidence.device->label();
  const bool is_only = evidence.loads.size() == 1;
  const point_summary* const alone = is_only ? evidence.summary : baseline;
  if (const auto counters =
          alone != nullptr ? alone->activity_on(*evidence.device) : std::nullopt) {
    const auto& measured = (is_only ? *load.figures : alone->total).qps_by_device;
    if (measured.contains(device) && measured.at(device).mean > 0) {
      add_counters(load.use, *counters, load.qps / measured.at(device).mean);
    }
  } else if (const auto& profiled = evidence.summary->source->counters_alone;
             profiled.contains(load.index)) {
    add_counters(load.use, profiled.at(load.index).activity,
                 load.qps / profiled.at(load.index).qps);
  }
}

void add_use(device_evidence& evidence, const interference& effects) {
  std::optional<double> own_sms;
  for (tenant_evidence& load : evidence.loads) {
    load.use = known_use_of(load, evidence);
    own_sms = load.use.sm_estimate ? own_sms.value_or(0) + *load.use.sm_estimate : own_sms;
  }
  // The counters include a stranger's work. It shows if they exceed the estimate of this run's own
  // work, which errs high.
  const auto counters = evidence.summary->activity_on(*evidence.device);
  const bool has_strangers = std::ranges::any_of(
      evidence.conditions(),
      [](const device_conditions* each) { return each->foreign_processes > 0; });
  evidence.is_disturbed =
      has_strangers && counters && own_sms && counters->sm_active > (1.1 * *own_sms) + 0.03;
  const bool trusted = !has_strangers || (own_sms && !evidence.is_disturbed);
  for (tenant_evidence& load : evidence.loads) {
    if (trusted) {
      add_own_counters(load, evidence, effects.tenants[load.index].baseline);
    }
    evidence.use.add(load.use);
  }
  if (trusted && counters) {
    add_counters(evidence.use, *counters, 1);
  }
}

tenant_evidence load_of(const point_summary& summary, const worker_result& worker,
                        const interference& effects) {
  const auto index = static_cast<std::size_t>(worker.tenant);
  const model::settings settings = summary.settings(index);
  const tenant_slowdown& slowdown = effects.tenants[index];
  const bool has_baseline = slowdown.baseline != nullptr && slowdown.baseline->measured();
  return {.index = index,
          .settings = settings,
          .figures = &summary.tenants[index],
          .worker = &worker,
          .demand = workloads::query_of(settings).demand.value_or(workloads::query_demand{}),
          .pattern = workloads::query_of(settings).pattern,
          .queues = summary.source->queues_of(index),
          .seen = summary.observed(index),
          .seen_alone = has_baseline ? slowdown.baseline->observed(0) : nullptr,
          .alone = has_baseline ? slowdown.alone : nullptr};
}

}  // namespace

double tenant_evidence::delay(delay_kind kind, std::size_t tenant) const {
  const auto found = std::ranges::find_if(seen->delays, [&](const observed_delay& each) {
    return each.kind == kind && each.tenant == tenant;
  });
  return found != seen->delays.end() ? found->time : 0;
}

workloads::relief tenant_evidence::relief_from(workloads::bottleneck limit) const {
  return workloads::workload_of(settings).relieve(limit, settings);
}

finding tenant_evidence::with_relief(workloads::bottleneck limit, finding found) const {
  return cured_by(relief_from(limit), std::move(found));
}

int device_evidence::workers() const {
  return static_cast<int>(sum_of(loads, &tenant_evidence::workers));
}

std::vector<const device_conditions*> device_evidence::conditions() const {
  std::vector<const device_conditions*> all;
  for (const trial* each : summary->trials) {
    const auto found =
        std::ranges::find(each->conditions, device->label(), &device_conditions::device);
    if (found != each->conditions.end()) {
      all.push_back(&*found);
    }
  }
  return all;
}

kfd_record device_evidence::fullest_runlist() const {
  std::optional<kfd_record> fullest;
  for (const device_conditions* each : conditions()) {
    if (each->kfd && (!fullest || each->kfd->compute_queues > fullest->compute_queues)) {
      fullest = each->kfd;
    }
  }
  kfd_record limits = ceilings.kfd.value_or(kfd_record{});
  limits.compute_queues = limits.own_compute_queues = std::nullopt;
  return fullest.value_or(limits);
}

bool device_evidence::time_sliced() const {
  if (on_host() || workers() < 2 || summary->scenario().common.sharing != sharing_mode::processes) {
    return false;
  }
  // NVIDIA documents that contexts take turns; for any other device it has to be seen.
  return !ceilings.side_by_side.value_or(!device->is_nvidia());
}

double device_evidence::link_share() const {
  return use.link_bytes() / link_ceiling(use, ceilings).value_or(HUGE_VAL);
}

double device_evidence::memory_share() const {
  return use.memory_bytes / memory_ceiling(ceilings, device->units).value_or(HUGE_VAL);
}

double device_evidence::fullest_share() const {
  return std::min(std::max({link_share(), memory_share(),
                            use.operations / ceilings.multiply_adds_per_s.value_or(HUGE_VAL),
                            use.sm_active.value_or(use.sm_estimate.value_or(0))}),
                  1.0);
}

double device_evidence::own_seconds_per_query(const tenant_evidence& load) const {
  return time_sliced() && !load.settings.paced() ? 1 / load.qps : load.period_s;
}

std::vector<device_evidence> evidence_by_device(const point_summary& summary, const run_header& run,
                                                const interference& effects) {
  std::vector<device_evidence> all;
  for (const device_info& device : run.machine.devices) {
    const std::string label = device.label();
    device_evidence evidence{
        .summary = &summary, .device = &device, .ceilings = run.probe_of(device)};
    // The rules scale the arithmetic of a whole device by a tenant's units.
    if (device_probe& ceilings = evidence.ceilings;
        ceilings.multiply_adds_per_s && ceilings.site_units > 0) {
      *ceilings.multiply_adds_per_s *=
          static_cast<double>(device.units) / ceilings.site_units.value_or(1);
    }
    for (const worker_summary& worker : summary.workers) {
      const tenant_settings& settings =
          summary.scenario().tenants[static_cast<std::size_t>(worker.sample->tenant)].settings;
      if (worker.sample->device != label || workloads::traits_of(settings).is_external) {
        continue;
      }
      if (evidence.loads.empty() || evidence.loads.back().worker->tenant != worker.sample->tenant) {
        evidence.loads.push_back(load_of(summary, *worker.sample, effects));
      }
      ++evidence.loads.back().workers;
    }
    for (tenant_evidence& load : evidence.loads) {
      load.qps = load.figures->qps_by_device.contains(label)
                     ? load.figures->qps_by_device.at(label).mean
                     : 0;
      load.units = units_between(load, device);
      load.period_s = period_of(load, summary);
    }
    add_use(evidence, effects);
    if (!evidence.loads.empty()) {
      all.push_back(std::move(evidence));
    }
  }
  return all;
}

std::optional<workloads::stage_times> stage_times_of(const device_evidence& evidence,
                                                     const tenant_evidence& load) {
  if (!load.pattern || load.demand.tensor_operations > 0) {
    return std::nullopt;
  }
  return workloads::stage_times_of(load.demand, *load.pattern, *evidence.device, evidence.ceilings,
                                   load.worker->cus.granted);
}

double rounds_of(const workloads::issue_pattern& pattern) {
  return pattern.makes_copies() && pattern.order == workloads::issue_order::depth_first
             ? std::ceil(static_cast<double>(pattern.slices) / pattern.streams)
             : 1;
}

}  // namespace cotenant::analysis
