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
void probe_for_points(const run_context& context, const std::vector<std::size_t>& points);

/// Chooses and records the settings that are still `auto`, probing the device if need be.
void make_open_choices(const run_context& context, const std::vector<std::size_t>& points);

}  // namespace cotenant::launcher
