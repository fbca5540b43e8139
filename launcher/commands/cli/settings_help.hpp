#pragma once

#include <string>

#include "launcher/commands/cli/option_spec.hpp"

namespace cotenant::launcher {

/// For `--help`: the workloads, and the names of the settings among these options, by workload.
/// Empty if there are none.
std::string settings_help(const option_list& options);

}  // namespace cotenant::launcher
