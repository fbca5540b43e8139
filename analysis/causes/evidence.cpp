#include "analysis/causes/evidence.hpp"

#include <algorithm>

namespace cotenant::analysis {

int device_evidence::workers() const {
  int count = 0;
  for (const tenant_evidence& load : loads) {
    count += load.workers;
  }
  return count;
}

bool device_evidence::time_sliced() const {
  if (on_host() || workers() < 2 || summary->values().sharing != sharing_mode::processes) {
    return false;
  }
  // NVIDIA documents that contexts take turns; for any other device it has to be seen.
  return !ceilings.side_by_side.value_or(!device->is_nvidia());
}

double device_evidence::demand(double query_work::* part) const {
  double sum = 0;
  for (const tenant_evidence& load : loads) {
    sum += load.qps * (load.work.*part);
  }
  return sum;
}

const tenant_evidence& device_evidence::heaviest(double query_work::* part) const {
  return *std::ranges::max_element(
      loads, {}, [&](const tenant_evidence& load) { return load.qps * (load.work.*part); });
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
        const model::settings& settings = summary.source->scenario.tenants[index].settings;
        evidence.loads.push_back({.index = index,
                                  .settings = &settings,
                                  .figures = &summary.tenants[index],
                                  .worker = worker.sample,
                                  .work = work_of(settings),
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

std::optional<stage_times> stage_times_of(const device_evidence& evidence,
                                          const tenant_evidence& load) {
  return stage_times_of(*load.settings, *evidence.device, evidence.ceilings,
                        load.worker->cus.granted);
}

}  // namespace cotenant::analysis
