#pragma once

#include "launcher/system/child_process.hpp"
#include "model/scenario/device_info.hpp"
#include "model/scenario/job.hpp"

namespace cotenant::launcher {

/// The command that starts cotenant's own worker in a role. Throws input_error if it was not built.
command built_in_worker(backend_kind backend, worker_role role);

/// The command that starts one worker of a job: cotenant's own, or the workload's program under a
/// supervisor. Throws input_error if that cannot be found, or led to its place.
command worker_command(const model::settings& settings, worker_role role,
                       const model::placement& placement, const device_info& device,
                       std::size_t visible_devices);

/// Throws input_error if the settings name a program that cannot be found.
void check_program(const model::settings& settings);

}  // namespace cotenant::launcher
