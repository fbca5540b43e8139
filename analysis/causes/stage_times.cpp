#include "analysis/causes/stage_times.hpp"

#include <algorithm>

#include "model/scenario/work.hpp"

namespace cotenant::analysis {

std::optional<stage_times> stage_times_of(const model::settings& settings,
                                          const device_info& device, const device_probe& ceilings,
                                          int units) {
  if (settings.own_program() || !ceilings.h2d_gb_per_s || !ceilings.d2h_gb_per_s ||
      !ceilings.pipeline_gb_per_s || !ceilings.memory_gb_per_s || !ceilings.multiply_adds_per_s ||
      !ceilings.dependent_step_ns) {
    return std::nullopt;
  }
  const query_work work = work_of(settings);
  stage_times times{.upload = work.upload_bytes / 1e9 / *ceilings.h2d_gb_per_s,
                    .download = work.download_bytes / 1e9 / *ceilings.d2h_gb_per_s};
  times.link = std::max(
      {times.upload, times.download, work.link_bytes() / 1e9 / *ceilings.pipeline_gb_per_s});

  units = std::max(units, 1);
  times.all_kernels =
      std::max(work.operations / *ceilings.multiply_adds_per_s * device.units / units,
               work.kernel_bytes / 1e9 / *ceilings.memory_gb_per_s);
  // On the host a kernel has one CPU; on a GPU it has all, but cannot beat its own chain of steps.
  const double spread = times.all_kernels / settings.slice_count() / settings.kernels *
                        (device.backend == backend_kind::host ? units : 1);
  times.one_kernel = std::max(spread, settings.intensity * *ceilings.dependent_step_ns / 1e9);
  return times;
}

}  // namespace cotenant::analysis
