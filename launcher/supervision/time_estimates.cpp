#include "launcher/supervision/time_estimates.hpp"

#include <algorithm>

#include "workloads/catalog.hpp"

namespace cotenant::launcher {

nanoseconds hang_timeout_for(const model::scenario& scenario) {
  if (const auto timeout = scenario.common.timeout) {
    return *timeout;
  }
  // Rates far below any real machine's, with every worker's turn coming after all the others'.
  constexpr double start_s = 1;
  constexpr double bytes_per_s = 50e6;
  constexpr double launch_s = 1e-3;
  constexpr double dependent_step_s = 20e-9;
  double seconds = 0;
  for (const tenant& each : scenario.tenants) {
    seconds =
        std::max(seconds, to_seconds(workloads::workload_of(each.settings).traits().least_timeout));
  }
  for (const model::settings& settings : scenario.all_settings()) {
    const workloads::workload_spec& workload = workloads::workload_of(settings);
    const auto pattern = workload.pattern(settings).value_or(workloads::issue_pattern{});
    const double speed = settings.backend == backend_kind::host ? 1 : 100;
    const auto work = workload.demand(settings).value_or(workloads::query_demand{});
    const double query_s = ((work.operations + work.kernel_bytes) / 2e8 / speed) +
                           (work.link_bytes() / 2e8) +
                           (static_cast<double>(pattern.slices) * pattern.kernels *
                            (launch_s + (pattern.dependent_steps * dependent_step_s)));
    seconds += settings.procs * (start_s + (workload.footprint(settings).host_bytes / bytes_per_s) +
                                 (pattern.in_flight * query_s));
  }
  return from_seconds(std::min(seconds, to_seconds(std::chrono::hours{24})));
}

nanoseconds expected_trial_time(const model::scenario& scenario) {
  // GPU contexts are created one after the other, in about 0.2 s each, and destroyed likewise.
  double seconds = 0;
  for (const model::settings& each : scenario.all_settings()) {
    const bool on_gpu = each.backend != backend_kind::host;
    seconds += (on_gpu ? 0.3 : 0.03) +
               (each.procs * ((on_gpu ? 0.3 : 0.005) +
                              (workloads::workload_of(each).footprint(each).host_bytes / 1e9)));
  }
  // A search for a rate takes about this many windows.
  const int windows = scenario.tenant_seeking_rate() ? 9 : 1;
  return windows * (scenario.common.running_time() + from_seconds(seconds));
}

}  // namespace cotenant::launcher
