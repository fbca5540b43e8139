#pragma once

// The run half of this workload is the user's own program, which joins through client/. This is how
// it is started.

#include <string>
#include <vector>

#include "workloads/command/program_settings.hpp"

namespace cotenant::workloads::program {

/// The command with its {params} filled in.
std::vector<std::string> filled_command(const program_settings& program);

/// Leads the program to the Python module, and to its device and units as far as an environment
/// can.
void place_program(environment& variables, const launch_site& site);

}  // namespace cotenant::workloads::program
