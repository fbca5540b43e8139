#include "launcher/supervision/time_estimates.hpp"

#include <algorithm>

#include "model/scenario/work.hpp"

namespace cotenant {

nanoseconds patience_for(const scenario& whole) {
  if (const auto timeout = whole.common().timeout) {
    return *timeout;
  }
  // Rates far below any real machine's, with every worker's turn coming after all the others'.
  constexpr double start_s = 1;
  constexpr double bytes_per_s = 50e6;
  constexpr double launch_s = 1e-3;
  constexpr double dependent_step_s = 20e-9;
  double seconds = whole.has_program() ? 600 : 30;  // loading a model may take minutes
  for (const tenant& each : whole.tenants) {
    const settings& values = each.values;
    const double speed = values.backend == backend_kind::host ? 1 : 100;
    const query_work work = work_of(values);
    const double query_s = ((work.operations + work.kernel_bytes) / 2e8 / speed) +
                           (work.link_bytes() / 2e8) +
                           (static_cast<double>(values.slice_count()) * values.kernels *
                            (launch_s + (values.intensity * dependent_step_s)));
    seconds += values.procs * (start_s + (footprint_of(values).host_bytes / bytes_per_s) +
                               (values.inflight * query_s));
  }
  return from_seconds(std::min(seconds, to_seconds(std::chrono::hours{24})));
}

nanoseconds expected_trial_time(const scenario& whole) {
  // GPU contexts are created one after the other, in about 0.2 s each, and destroyed likewise.
  double seconds = 0;
  for (const tenant& each : whole.tenants) {
    const bool on_gpu = each.values.backend != backend_kind::host;
    seconds += (on_gpu ? 0.3 : 0.03) +
               (each.values.procs *
                ((on_gpu ? 0.3 : 0.005) + (footprint_of(each.values).host_bytes / 1e9)));
  }
  return whole.common().warmup + whole.common().duration + from_seconds(seconds);
}

}  // namespace cotenant
