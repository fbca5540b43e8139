#pragma once

#include "launcher/supervision/worker_launcher.hpp"
#include "model/results/trial.hpp"

namespace cotenant::launcher {

/// Runs one trial with fresh processes. A failure is in the trial; only `interrupted` is thrown.
trial measure_trial(worker_launcher& launcher, const model::scenario& scenario, int repeat);

/// Releases the barrier once all have reached it, and publishes the window once all are running.
ipc::window open_window(worker_processes& workers, const scenario_settings& common);

/// Waits until every worker has counted its last query, and then for their reports.
void close_window(worker_processes& workers, const ipc::window& window);

}  // namespace cotenant::launcher
