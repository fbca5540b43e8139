#pragma once

#include "model/scenario/scenario.hpp"

namespace cotenant {

/// How long a worker may take over one phase or one query before it counts as hung.
nanoseconds patience_for(const scenario& whole);

/// Roughly how long one trial takes, for plans and progress.
nanoseconds expected_trial_time(const scenario& whole);

}  // namespace cotenant
