#include "workloads/stage_times.hpp"

#include <algorithm>

namespace cotenant::workloads {

std::optional<stage_times> stage_times_of(const query_demand& demand, const issue_pattern& pattern,
                                          const device_info& device, const device_probe& ceilings,
                                          int units) {
  if (!ceilings.h2d_gb_per_s || !ceilings.d2h_gb_per_s || !ceilings.pipeline_gb_per_s ||
      !ceilings.memory_gb_per_s || !ceilings.multiply_adds_per_s || !ceilings.dependent_step_ns) {
    return std::nullopt;
  }

  stage_times times{.upload = demand.upload_bytes / 1e9 / *ceilings.h2d_gb_per_s,
                    .download = demand.download_bytes / 1e9 / *ceilings.d2h_gb_per_s};
  times.link = std::max(
      {times.upload, times.download, demand.link_bytes() / 1e9 / *ceilings.pipeline_gb_per_s});

  units = std::max(units, 1);
  times.all_kernels =
      std::max(demand.operations / *ceilings.multiply_adds_per_s * device.units / units,
               demand.kernel_bytes / 1e9 / *ceilings.memory_gb_per_s);
  // On the host a kernel has one CPU; on a GPU it has all, but cannot beat its own chain of steps.
  const double spread = times.all_kernels / pattern.slices / pattern.kernels *
                        (device.backend == backend_kind::host ? units : 1);
  times.one_kernel = std::max(spread, pattern.dependent_steps * *ceilings.dependent_step_ns / 1e9);
  return times;
}

}  // namespace cotenant::workloads
