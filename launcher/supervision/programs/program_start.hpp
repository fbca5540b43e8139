#pragma once

#include "workloads/program_driver.hpp"

namespace cotenant::launcher {

/// Starts a program in a process group of its own, and returns its id. It is sent
/// `parent_death_signal`, unless that is 0, if this process dies. Throws std::runtime_error.
int start_program(const workloads::program_launch& launch, int output, int parent_death_signal);

}  // namespace cotenant::launcher
