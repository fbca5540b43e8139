#pragma once

#include "launcher/planning/traces/trace_reader.hpp"
#include "model/scenario/scenario.hpp"

namespace cotenant::launcher {

/// Chooses the part of each tenant's trace that the window plays, and notes it in the tenant's
/// settings. `traces` has a null for a tenant without one. Throws input_error.
///
/// Traces that are played at their own pace keep their common clock:
///
///     early    | x x x x             |
///     late     |             x x x x |
///     window   opens            closes, or sooner with a `duration`
void choose_played_parts(model::scenario& scenario, std::span<const loaded_trace* const> traces,
                         std::optional<nanoseconds> duration);

/// That part, as the workers are told of it.
ipc::trace_part part_for_workers(const loaded_trace& trace, const trace_facts& played);

}  // namespace cotenant::launcher
