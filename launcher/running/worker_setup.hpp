#pragma once

#include "launcher/system/environment.hpp"
#include "model/device_info.hpp"
#include "model/scenario.hpp"

namespace cotenant {

/// Puts the settings that a runtime takes from the environment there.
void apply_settings(environment& variables, const settings& values, const device_info& device);

/// How long a worker may take over one phase or one query before it counts as hung.
nanoseconds patience_for(const scenario& whole);

/// Roughly how long one trial takes, for plans and progress.
nanoseconds expected_trial_time(const scenario& whole);

}  // namespace cotenant
