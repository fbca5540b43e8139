#pragma once

#include <cstddef>
#include <vector>

#include "launcher/procedures/run_context.hpp"

namespace cotenant::launcher {

/// About how long `make_open_choices` takes for a scenario.
nanoseconds expected_choosing_time(const model::scenario& scenario);

/// Chooses and records the settings that are still `auto`, from the device's ceilings and from
/// short trials that are not kept. Throws trial_failure.
void make_open_choices(const run_context& context, const std::vector<std::size_t>& points);

}  // namespace cotenant::launcher
