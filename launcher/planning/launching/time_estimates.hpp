#pragma once

#include <optional>

#include "model/results/results.hpp"
#include "model/scenario/scenario.hpp"

namespace cotenant::launcher {

/// How long a worker may take over one phase or one query before it counts as hung.
nanoseconds hang_timeout_for(const model::scenario& scenario);

/// What a user's program is taken to need to load and to leave, if that has not been measured.
nanoseconds usual_loading_time(const model::scenario& scenario);

/// Roughly how long it takes to start a scenario's workers and to end them.
nanoseconds expected_start_time(const model::scenario& scenario,
                                std::optional<nanoseconds> loading = std::nullopt);

/// Roughly how long one trial takes, for plans and progress.
nanoseconds expected_trial_time(const model::point& planned,
                                std::optional<nanoseconds> loading = std::nullopt);

}  // namespace cotenant::launcher
