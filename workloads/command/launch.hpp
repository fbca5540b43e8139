#pragma once

#include "workloads/command/placeholders.hpp"
#include "workloads/program_driver.hpp"
#include "workloads/workload_spec.hpp"

namespace cotenant::workloads::command {

/// Sets the variables that give a program the Python module, its device and, on AMD, its units.
void place_program(environment& variables, const launch_site& site);

/// How a driver starts its program, with the placeholders filled in. `others` fills any further
/// ones.
program_launch launch_of(const driver_site& site, const placeholder_lookup& others = nullptr);

}  // namespace cotenant::workloads::command
