#pragma once

#include <span>

namespace cotenant::launcher {

/// The main function of the process that stands between the launcher and a user's program. It says
/// how the program ended, and takes down all that it started, even if the launcher is killed.
/// `program` is followed by a null pointer, as main's arguments are.
int program_supervisor_main(std::span<char*> program);

}  // namespace cotenant::launcher
