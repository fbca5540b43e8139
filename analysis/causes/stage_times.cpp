#include "analysis/causes/stage_times.hpp"

#include <algorithm>

#include "model/scenario/work.hpp"

namespace cotenant {

std::optional<stage_times> stage_times_of(const settings& values, const device_info& device,
                                          const device_probe& most, int units) {
  if (values.own_program() || !most.h2d_gb_per_s || !most.d2h_gb_per_s || !most.pipeline_gb_per_s ||
      !most.memory_gb_per_s || !most.multiply_adds_per_s || !most.dependent_step_ns) {
    return std::nullopt;
  }
  const query_work work = work_of(values);
  stage_times times{.upload = work.upload_bytes / 1e9 / *most.h2d_gb_per_s,
                    .download = work.download_bytes / 1e9 / *most.d2h_gb_per_s};
  times.link =
      std::max({times.upload, times.download, work.link_bytes() / 1e9 / *most.pipeline_gb_per_s});

  units = std::max(units, 1);
  times.all_kernels = std::max(work.operations / *most.multiply_adds_per_s * device.units / units,
                               work.kernel_bytes / 1e9 / *most.memory_gb_per_s);
  // On the host a kernel has one CPU; on a GPU it has all, but cannot beat its own chain of steps.
  const double spread = times.all_kernels / values.slice_count() / values.kernels *
                        (device.backend == backend_kind::host ? units : 1);
  times.one_kernel = std::max(spread, values.intensity * *most.dependent_step_ns / 1e9);
  return times;
}

}  // namespace cotenant
