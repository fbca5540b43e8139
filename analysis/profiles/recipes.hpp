#pragma once

#include "analysis/simulation/recipe.hpp"
#include "model/results/recording.hpp"

namespace cotenant::analysis {

/// Works out from a query's recorded times what each operation waited for: the host, its stream or
/// another stream. It ran on so many SMs, each of which has `sm`.
simulation::recipe recipe_of(const recorded_query& query, int sms, const block_resources& sm);

}  // namespace cotenant::analysis
