#pragma once

#include "analysis/profiles/profile.hpp"
#include "analysis/search/placement/fleet.hpp"
#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// What a search needs to know of a point that has figures. `profiles` are its tenants'.
gpu_figures gpu_figures_of(const point_summary& summary, std::span<const profile* const> profiles);

/// The figures of a short simulation, if they already show a miss. Null if it takes a full one.
std::optional<gpu_figures> as_clear_miss(gpu_figures glance);

}  // namespace cotenant::analysis
