#include <algorithm>

#include "analysis/windows/terms.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {

nanoseconds hang_timeout_for(const model::scenario& scenario) {
  if (const auto timeout = scenario.common.timeout) {
    return *timeout;
  }
  // The estimate is generous: it assumes a very slow machine, and workers that run one at a time.
  constexpr double start_s = 1;
  constexpr double bytes_per_s = 50e6;
  constexpr double launch_s = 1e-3;
  constexpr double dependent_step_s = 20e-9;
  double seconds = 0;
  for (const tenant& each : scenario.tenants) {
    seconds = std::max(seconds, to_seconds(workloads::traits_of(each.settings).least_timeout));
  }
  for (const model::settings& settings : scenario.all_settings()) {
    const workloads::query_profile query = workloads::query_of(settings);
    const auto pattern = query.pattern.value_or(workloads::issue_pattern{});
    const double speed = settings.backend == backend_kind::host ? 1 : 100;
    const auto work = query.demand.value_or(workloads::query_demand{});
    const double query_s =
        ((work.operations + work.tensor_operations + work.kernel_bytes) / 2e8 / speed) +
        (work.link_bytes() / 2e8) +
        (static_cast<double>(pattern.slices) * pattern.kernels *
         (launch_s + (pattern.dependent_steps * dependent_step_s)));
    seconds += settings.procs * (start_s + (query.footprint.host_bytes / bytes_per_s) +
                                 (pattern.in_flight * query_s));
  }
  return from_seconds(std::min(seconds, to_seconds(std::chrono::hours{24})));
}

nanoseconds usual_loading_time(const model::scenario& scenario) {
  // A process with PyTorch and a small model takes about this long on a GPU.
  const bool on_gpu = std::ranges::any_of(scenario.tenants, [](const tenant& each) {
    return each.settings.backend != backend_kind::host;
  });
  return std::chrono::seconds{on_gpu ? 10 : 1};
}

nanoseconds expected_start_time(const model::scenario& scenario,
                                std::optional<nanoseconds> loading) {
  // GPU contexts are created one after the other, in about 0.2 s each, and destroyed likewise.
  double seconds = 0;
  for (const model::settings& each : scenario.all_settings()) {
    const bool on_gpu = each.backend != backend_kind::host;
    seconds += (on_gpu ? 0.3 : 0.03) +
               (each.procs *
                ((on_gpu ? 0.3 : 0.005) + (workloads::query_of(each).footprint.host_bytes / 1e9)));
  }
  int loads = 0;
  for (const tenant& each : scenario.tenants) {
    if (const auto traits = workloads::traits_of(each.settings);
        traits.takes_command && !traits.is_external && !traits.holds_window_open) {
      loads = each.settings.start == start_order::in_turn ? loads + each.settings.procs
                                                          : std::max(loads, 1);
    }
  }
  return from_seconds(seconds) + loads * loading.value_or(usual_loading_time(scenario));
}

nanoseconds expected_trial_time(const model::point& planned, nanoseconds start) {
  const model::scenario& scenario = planned.scenario;
  if (!scenario.tenant_seeking_rate()) {
    // A window that grows is expected to be a clear case, in which only the first trial is long.
    const double watch_s = analysis::terms_for({.scenario = scenario, .repeats = planned.repeats})
                               .value_or(analysis::window_terms{})
                               .watch_s;
    const nanoseconds least = scenario.common.running_time();
    return start + least +
           (std::max<nanoseconds>(from_seconds(watch_s) - least, {}) /
            std::max(planned.repeats, 1));
  }
  const nanoseconds budget = analysis::budget_of(scenario);
  if (planned.mirrors) {
    return start + (budget / 3);
  }
  constexpr int usual_steps = 8;
  return ((reuse_of(scenario) == reuse_mode::none ? usual_steps : 1) * start) + budget;
}

}  // namespace cotenant::launcher
