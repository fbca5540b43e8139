#pragma once

#include <cstddef>

#include "analysis/statistics/keyed_trials.hpp"
#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// Adds to a tenant's figures what is judged from them: overload, stalls, its target and its
/// highest rate. `first` is the index of its first worker.
void judge(group_summary& group, const point& measured, const keyed_trials& keyed,
           std::size_t first, const model::settings& settings);

}  // namespace cotenant::analysis
