#pragma once

#include "workloads/command/placeholders.hpp"
#include "workloads/program_driver.hpp"
#include "workloads/workload_spec.hpp"

namespace cotenant::workloads::command {

/// Leads the program to the Python module, and to its device and units as far as an environment
/// can.
void place_program(environment& variables, const launch_site& site);

/// How a driver starts its program, with the placeholders filled in. `others` fills any further
/// ones.
program_launch launch_of(const driver_site& site, const placeholder_lookup& others = nullptr);

}  // namespace cotenant::workloads::command
