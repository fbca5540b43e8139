#include "launcher/supervision/time_estimates.hpp"

#include <algorithm>

#include "model/scenario/work.hpp"

namespace cotenant::launcher {

nanoseconds hang_timeout_for(const model::scenario& scenario) {
  if (const auto timeout = scenario.common().timeout) {
    return *timeout;
  }
  // Rates far below any real machine's, with every worker's turn coming after all the others'.
  constexpr double start_s = 1;
  constexpr double bytes_per_s = 50e6;
  constexpr double launch_s = 1e-3;
  constexpr double dependent_step_s = 20e-9;
  double seconds = scenario.has_program() ? 600 : 30;  // loading a model may take minutes
  for (const tenant& each : scenario.tenants) {
    const model::settings& settings = each.settings;
    const double speed = settings.backend == backend_kind::host ? 1 : 100;
    const query_work work = work_of(settings);
    const double query_s = ((work.operations + work.kernel_bytes) / 2e8 / speed) +
                           (work.link_bytes() / 2e8) +
                           (static_cast<double>(settings.slice_count()) * settings.kernels *
                            (launch_s + (settings.intensity * dependent_step_s)));
    seconds += settings.procs * (start_s + (footprint_of(settings).host_bytes / bytes_per_s) +
                                 (settings.inflight * query_s));
  }
  return from_seconds(std::min(seconds, to_seconds(std::chrono::hours{24})));
}

nanoseconds expected_trial_time(const model::scenario& scenario) {
  // GPU contexts are created one after the other, in about 0.2 s each, and destroyed likewise.
  double seconds = 0;
  for (const tenant& each : scenario.tenants) {
    const bool on_gpu = each.settings.backend != backend_kind::host;
    seconds += (on_gpu ? 0.3 : 0.03) +
               (each.settings.procs *
                ((on_gpu ? 0.3 : 0.005) + (footprint_of(each.settings).host_bytes / 1e9)));
  }
  return scenario.common().warmup + scenario.common().duration + from_seconds(seconds);
}

}  // namespace cotenant::launcher
