#pragma once

// The ways in which a mix may share its GPU.

#include "analysis/search/placement/sizing.hpp"

namespace cotenant::analysis {

/// The likeliest way to pass: under MPS where there is one, with batch work at low priority.
gpu_plan first_way(const fleet& asked, const fleet_sizes& sizes, const mix& held);

/// A way that passes. After the first it tries priorities, shares, SMs of their own, time slices
/// and another replica, unless the first has a strain above `hopeless`. Null if none passes.
std::optional<gpu_plan> find_way(plan_judge& judge, const fleet_sizes& sizes, const mix& held,
                                 double hopeless);

/// The way to deploy a mix that passes as `found`: the one that leaves batch work the most, or else
/// the plainest.
gpu_plan best_way(plan_judge& judge, const fleet_sizes& sizes, const gpu_plan& found);

}  // namespace cotenant::analysis
