#pragma once

#include <string>
#include <vector>

#include "launcher/commands/common/shared_options.hpp"

namespace cotenant::launcher {

/// Lists a plan's points, with the time that they are expected to take.
void print_plan(const results& planned, const measuring_options& options);

/// Says where a search starts, what it may change, and how long it may take. `starts` is the number
/// of times that it is expected to start its workers.
void print_search_plan(results planned, const std::vector<std::string>& searched,
                       nanoseconds budget, int starts, const measuring_options& options);

}  // namespace cotenant::launcher
