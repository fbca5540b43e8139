#pragma once

#include "analysis/search/evaluator.hpp"
#include "launcher/procedures/tuning/search_space.hpp"

namespace cotenant::launcher {

/// Climbs from the start and the initial candidates, always from the best so far, and then measures
/// the leaders again. A poor candidate gets one trial, and its neighbours are not tried. Throws
/// trial_failure if the start cannot be measured.
search_result search_best(const search_space& space, launcher::evaluator& evaluator);

}  // namespace cotenant::launcher
