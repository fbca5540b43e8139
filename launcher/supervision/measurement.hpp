#pragma once

#include "launcher/supervision/worker_launcher.hpp"
#include "model/results/trial.hpp"

namespace cotenant {

/// Runs one trial with fresh processes. A failure is in the trial; only `interrupted` is thrown.
trial measure_trial(rig& machine, const scenario& whole, int repeat);

/// Releases the barrier once all have reached it, and publishes the window once all are running.
window open_window(crew& workers, const settings& common);

/// Waits until every worker has counted its last query, and then for their reports.
void close_window(crew& workers, const window& counted);

}  // namespace cotenant
