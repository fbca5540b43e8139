#pragma once

#include "launcher/storage/journal.hpp"
#include "launcher/supervision/worker_launcher.hpp"

namespace cotenant {

/// Measures the device that these settings name, under their sharing, queues and environment.
/// Throws trial_failure.
device_probe probe_device(rig& machine, const settings& values, probe_depth depth, bool with_turns);

/// Records what the findings need and the journal lacks: each device's ceilings, and the hardware
/// queues of each point. A probe that fails costs the findings, never the run.
void probe_for_points(rig& machine, journal& record, const std::vector<std::size_t>& points);

/// Settles and records `slices auto` where that has not been done, probing the device if need be.
void choose_slices(rig& machine, journal& record, const std::vector<std::size_t>& points);

}  // namespace cotenant
