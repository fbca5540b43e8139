#pragma once

#include "launcher/procedures/run_context.hpp"
#include "launcher/procedures/trial_runner.hpp"

namespace cotenant::launcher {

/// Whether a point should have an observed window and has had none.
bool lacks_observation(const point& planned);

/// Why a tenant on CUDA could not be seen in the point's observed window. Null if all could.
std::optional<std::string> observation_problem(const point& measured);

/// A point's observed window: its scenario as a counted trial ran it, for some dozens of queries.
trial_request observed_plan(const point& planned, const trial& counted);

/// Runs that window, and records what was seen and, if the context wants one, the trace.
void observe_point(const run_context& context, trial_runner& runner, std::size_t index,
                   const trial_request& plan);

/// The same with fresh processes, for a point that has been measured.
void observe_afresh(const run_context& context, std::size_t index);

}  // namespace cotenant::launcher
