#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "launcher/procedures/run_context.hpp"

namespace cotenant::launcher {

/// Runs and records the trials that these points lack, after a pilot where there is a target-ci. A
/// point stops at its first failure.
void measure_points(const run_context& context, const std::vector<std::size_t>& points);

/// The trials of a pilot.
constexpr int pilot_trials = 5;

}  // namespace cotenant::launcher
