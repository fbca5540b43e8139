#pragma once

// What the launcher learns from the observers inside its workers.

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

/// For workers that are running and cannot say themselves what they were given: finds out through
/// their observers, or else from the private daemon, whether they are MPS clients and which units
/// they have. Gives an entry for every worker of the job. Throws trial_failure if it is not as
/// asked.
std::vector<worker_result> confirm_placements(const worker_launcher& launcher,
                                              const launch_plan& plan, worker_processes& workers,
                                              const std::vector<std::size_t>& slots);

}  // namespace cotenant::launcher
