#pragma once

#include "launcher/system/child_process.hpp"
#include "model/scenario/device_info.hpp"
#include "model/scenario/job.hpp"

namespace cotenant::launcher {

/// The user's program with its {params} filled in, under a supervisor. Throws input_error if the
/// program cannot be found.
command program_command(const model::settings& settings);

/// Leads the program to the Python module, and to its device and units as far as an environment
/// can.
void place_program(environment& variables, const model::placement& placement,
                   const device_info& device, std::size_t visible_devices);

}  // namespace cotenant::launcher
