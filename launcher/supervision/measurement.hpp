#pragma once

#include "launcher/supervision/worker_launcher.hpp"
#include "model/results/trial.hpp"

namespace cotenant::launcher {

/// Measures one window of a job on workers that were started for `started`. Throws trial_failure.
trial measure_window(const worker_launcher& launcher, const launch_plan& plan,
                     const launch_plan& started, worker_processes& workers,
                     const std::vector<std::size_t>& slots);

}  // namespace cotenant::launcher
