#pragma once

#include "model/scenario/scenario.hpp"

namespace cotenant::launcher {

/// How long a worker may take over one phase or one query before it counts as hung.
nanoseconds hang_timeout_for(const model::scenario& scenario);

/// Roughly how long one trial takes, for plans and progress.
nanoseconds expected_trial_time(const model::scenario& scenario);

}  // namespace cotenant::launcher
