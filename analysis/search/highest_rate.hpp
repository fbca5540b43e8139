#pragma once

#include "analysis/search/evaluator.hpp"
#include "model/results/results.hpp"

namespace cotenant::analysis {

/// A search takes this many draws in a row. A pilot's search takes the next as many.
constexpr int draws_per_search = 8;

/// One repeat of a scenario with `rate max`. It bisects to the rate at which the p99 reaches its
/// target, and then lowers that until a window of fresh arrivals shows the target to be met.
/// Returns that window, or else the last one, with its `rate_search`; or the first that failed.
/// Throws input_error if a trace would take too long at a rate that has to be tried.
trial highest_rate(evaluator& trials, const model::scenario& scenario);

/// A scenario with `rate max` as one of its trials ran it.
model::scenario as_run_in(model::scenario scenario, const trial& measured);

}  // namespace cotenant::analysis
