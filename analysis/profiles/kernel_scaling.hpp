#pragma once

#include <vector>

#include "analysis/profiles/profile.hpp"
#include "analysis/simulation/recipe.hpp"

namespace cotenant::analysis {

/// Sets each kernel's `least_time` and `crowding` from its times in two recorded runs: `many`,
/// which the recipes are from, and `few`, which had fewer SMs.
///
///     its time on half of the SMs     twice the waves          the same waves, packed tighter
///     the same                        it waits for memory      its blocks only wait
///     twice as long                   it needs its SMs         its blocks keep an SM busy
void add_scaling(std::vector<simulation::recipe>& recipes, const profiled_run& many,
                 const profiled_run& few);

}  // namespace cotenant::analysis
