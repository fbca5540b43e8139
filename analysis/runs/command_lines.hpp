#pragma once

// Variations on the command line that a run was started with.

#include <string>
#include <vector>

namespace cotenant::analysis {

/// The command without the flags that chose its files, which would make it refuse to run again.
std::vector<std::string> reproducing(std::vector<std::string> command);

/// The command with a flag, which replaces any that it had of that name. `value` may be empty.
std::vector<std::string> with_flag(std::vector<std::string> command, const std::string& flag,
                                   const std::string& value = "");

}  // namespace cotenant::analysis
