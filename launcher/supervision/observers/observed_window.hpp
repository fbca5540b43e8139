#pragma once

#include <functional>
#include <vector>

#include "analysis/observation/reader.hpp"
#include "launcher/planning/launching/launch_plan.hpp"
#include "launcher/supervision/worker_launcher.hpp"
#include "model/results/recording.hpp"

namespace cotenant::launcher {

/// What the observers saw in one window.
struct observed_window {
  model::recording recording;
  std::vector<analysis::recorded_queries> queries;  ///< By worker.
  /// By tenant. Only `problem` and `used_cuda` are set.
  std::vector<tenant_observation> tenants;
};

/// Runs one window with the observers recording. Once they are, `begin_round` has to call the
/// workers to it, unless they have only just been started. Throws trial_failure.
observed_window observe_window(const launch_plan& plan, worker_processes& workers,
                               const std::vector<std::size_t>& slots,
                               const std::function<void()>& begin_round);

}  // namespace cotenant::launcher
