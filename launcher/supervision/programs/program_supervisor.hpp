#pragma once

namespace cotenant::launcher {

/// The variable that gives a supervisor its tenant's secrets. The program does not inherit it.
constexpr const char* secrets_variable = "COTENANT_SECRETS";

/// The main function of the process that stands between the launcher and a user's program. It runs
/// the workload's driver, and takes down all that the program started, even if the launcher is
/// killed.
int program_supervisor_main();

}  // namespace cotenant::launcher
