#pragma once

#include "launcher/procedures/run_context.hpp"
#include "model/results/probe.hpp"
#include "model/scenario/job.hpp"

namespace cotenant::launcher {

/// Measures the device that these settings name, under their sharing, queues and environment.
/// Throws trial_failure.
device_probe probe_device(worker_launcher& launcher, const model::settings& settings,
                          probe_depth depth, bool with_turns);

/// Records what the findings need and the journal lacks: each device's ceilings, and the hardware
/// queues of each point. A probe that fails costs the findings, never the run.
/// A device is probed once, so a search says that points with more processes may follow.
void probe_for_points(const run_context& context, const std::vector<std::size_t>& points,
                      bool more_may_follow = false);

/// The ceilings of the first device that these settings name, which are measured and recorded if
/// the journal lacks them. Empty if that fails.
device_probe ceilings_for(const run_context& context, const model::settings& settings);

}  // namespace cotenant::launcher
