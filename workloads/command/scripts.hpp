#pragma once

#include <string>
#include <vector>

namespace cotenant::workloads::command {

/// The user's own files that a command runs, or is configured by, in the folder where it runs.
/// Other files that it names are left out, since they may be its outputs, or models of many GB.
std::vector<std::string> scripts_of(const std::vector<std::string>& command,
                                    const std::string& folder);

}  // namespace cotenant::workloads::command
