#include "analysis/causes/evidence/evidence.hpp"

#include <algorithm>

#include "workloads/catalog.hpp"

namespace cotenant::analysis {

workloads::relief tenant_evidence::relief_from(workloads::bottleneck limit) const {
  return workloads::workload_of(settings).relieve(limit, settings);
}

finding tenant_evidence::with_relief(workloads::bottleneck limit, finding found) const {
  workloads::relief relief = relief_from(limit);
  found.tenant = index;
  found.remedies = std::move(relief.remedies);
  if (found.advice.empty()) {
    found.advice = std::move(relief.advice);
  }
  return found;
}

int device_evidence::workers() const {
  int count = 0;
  for (const tenant_evidence& load : loads) {
    count += load.workers;
  }
  return count;
}

bool device_evidence::time_sliced() const {
  if (on_host() || workers() < 2 ||
      summary->source->scenario.common.sharing != sharing_mode::processes) {
    return false;
  }
  // NVIDIA documents that contexts take turns; for any other device it has to be seen.
  return !ceilings.side_by_side.value_or(!device->is_nvidia());
}

double device_evidence::demand(double workloads::query_demand::* part) const {
  double sum = 0;
  for (const tenant_evidence& load : loads) {
    sum += load.qps * (load.demand.*part);
  }
  return sum;
}

const tenant_evidence& device_evidence::heaviest(double workloads::query_demand::* part) const {
  return *std::ranges::max_element(
      loads, {}, [&](const tenant_evidence& load) { return load.qps * (load.demand.*part); });
}

double device_evidence::own_seconds_per_query(const tenant_evidence& load) const {
  return (time_sliced() ? 1 : load.workers) / load.qps;
}

std::vector<device_evidence> evidence_by_device(const point_summary& summary,
                                                const run_header& run) {
  std::vector<device_evidence> all;
  for (const device_info& device : run.machine.devices) {
    const std::string label = device.label();
    device_evidence evidence{
        .summary = &summary, .device = &device, .ceilings = run.probe_of(device)};
    for (const worker_summary& worker : summary.workers) {
      if (worker.sample->device != label) {
        continue;
      }
      const auto index = static_cast<std::size_t>(worker.sample->tenant);
      if (evidence.loads.empty() || evidence.loads.back().index != index) {
        const model::settings settings = summary.source->scenario.settings_of(index);
        const workloads::workload_spec& workload = workloads::workload_of(settings);
        evidence.loads.push_back(
            {.index = index,
             .settings = settings,
             .figures = &summary.tenants[index],
             .worker = worker.sample,
             .demand = workload.demand(settings).value_or(workloads::query_demand{}),
             .pattern = workload.pattern(settings),
             .queues = summary.source->queues_of(index)});
      }
      ++evidence.loads.back().workers;
      evidence.loads.back().qps += worker.qps.mean;
    }
    std::erase_if(evidence.loads, [](const tenant_evidence& load) { return load.qps <= 0; });
    if (!evidence.loads.empty()) {
      all.push_back(std::move(evidence));
    }
  }
  return all;
}

std::optional<workloads::stage_times> stage_times_of(const device_evidence& evidence,
                                                     const tenant_evidence& load) {
  if (!load.pattern) {
    return std::nullopt;
  }
  return workloads::stage_times_of(load.demand, *load.pattern, *evidence.device, evidence.ceilings,
                                   load.worker->cus.granted);
}

}  // namespace cotenant::analysis
