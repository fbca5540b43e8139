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

/// Runs one window with the observers recording. `begin_round` is called once they have started. It
/// must begin a new round on reused workers. Throws trial_failure.
observed_window observe_window(const launch_plan& plan, worker_processes& workers,
                               const std::vector<std::size_t>& slots,
                               const std::function<void()>& begin_round);

/// Checks that running programs are MPS clients and have their units, as the plan asks. It asks
/// their observers, or else the private daemon. Returns an entry for every worker. Throws
/// trial_failure if one is not placed as asked.
std::vector<worker_result> confirm_placements(const worker_launcher& launcher,
                                              const launch_plan& plan, worker_processes& workers,
                                              const std::vector<std::size_t>& slots);

}  // namespace cotenant::launcher
