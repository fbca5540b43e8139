#pragma once

#include "launcher/procedures/run_context.hpp"
#include "launcher/procedures/tuning/search_space.hpp"
#include "launcher/procedures/tuning/time_budget.hpp"

namespace cotenant::launcher {

/// Searches, recording each candidate as a point, and then measures the start and the winner afresh
/// as the two main points of a comparison.
void tune(const run_context& context, const search_space& space, time_budget& budget,
          bool with_probes);

}  // namespace cotenant::launcher
