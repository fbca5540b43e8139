#pragma once

#include <optional>
#include <string>

#include "model/results/results.hpp"

namespace cotenant::launcher {

/// Why trials of this plan may not join those in a file, if there is a reason. The file's points
/// are what will be run, so none may start a program, or set a variable, that the plan does not.
std::optional<std::string> obstacle_to_resuming(const results& stored, const results& planned);

}  // namespace cotenant::launcher
