#include "analysis/causes/evidence.hpp"

#include <algorithm>

namespace cotenant {

int situation::workers() const {
  int count = 0;
  for (const tenant_load& load : loads) {
    count += load.workers;
  }
  return count;
}

bool situation::time_sliced() const {
  if (on_host() || workers() < 2 || summary->values().sharing != sharing_mode::processes) {
    return false;
  }
  // NVIDIA documents that contexts take turns; for any other device it has to be seen.
  return !ceilings.side_by_side.value_or(!device->is_nvidia());
}

double situation::demand(double query_work::* part) const {
  double sum = 0;
  for (const tenant_load& load : loads) {
    sum += load.qps * (load.work.*part);
  }
  return sum;
}

const tenant_load& situation::heaviest(double query_work::* part) const {
  return *std::ranges::max_element(
      loads, {}, [&](const tenant_load& load) { return load.qps * (load.work.*part); });
}

double situation::own_seconds_per_query(const tenant_load& load) const {
  return (time_sliced() ? 1 : load.workers) / load.qps;
}

std::vector<situation> situations_of(const point_summary& summary, const run_header& run) {
  std::vector<situation> all;
  for (const device_info& device : run.machine.devices) {
    const std::string label = device.label();
    situation at{.summary = &summary, .device = &device, .ceilings = run.probe_of(device)};
    for (const worker_summary& worker : summary.workers) {
      if (worker.sample->device != label) {
        continue;
      }
      const auto index = static_cast<std::size_t>(worker.sample->tenant);
      if (at.loads.empty() || at.loads.back().index != index) {
        const settings& values = summary.source->whole.tenants[index].values;
        at.loads.push_back({.index = index,
                            .values = &values,
                            .figures = &summary.tenants[index],
                            .worker = worker.sample,
                            .work = work_of(values),
                            .queues = summary.source->queues_of(index)});
      }
      ++at.loads.back().workers;
      at.loads.back().qps += worker.qps.mean;
    }
    std::erase_if(at.loads, [](const tenant_load& load) { return load.qps <= 0; });
    if (!at.loads.empty()) {
      all.push_back(std::move(at));
    }
  }
  return all;
}

std::optional<stage_times> stage_times_of(const situation& at, const tenant_load& load) {
  return stage_times_of(*load.values, *at.device, at.ceilings, load.worker->cus.granted);
}

}  // namespace cotenant
