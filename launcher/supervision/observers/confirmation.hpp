#pragma once

#include <vector>

#include "launcher/supervision/worker_launcher.hpp"

namespace cotenant::launcher {

/// For workers that are running and cannot say themselves what they were given: finds out through
/// their observers, or else from the private daemon, whether they are MPS clients and which units
/// they have. Gives an entry for every worker of the job. Throws trial_failure if it is not as
/// asked.
std::vector<worker_result> confirm_placements(const worker_launcher& launcher,
                                              const launch_plan& plan, worker_processes& workers,
                                              const std::vector<std::size_t>& slots);

}  // namespace cotenant::launcher
