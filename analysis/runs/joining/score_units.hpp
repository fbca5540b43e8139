#pragma once

#include "model/results/results.hpp"

namespace cotenant::analysis {

/// Converts a trial's scores to the units that these results first had for their patterns. A
/// program may print kH/s in one trial and MH/s in the next.
void unify_score_units(model::results& results, const model::scenario& scenario, trial& measured);

}  // namespace cotenant::analysis
