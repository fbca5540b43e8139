#pragma once

#include "launcher/planning/study.hpp"
#include "launcher/planning/tenant_inputs.hpp"

namespace cotenant::launcher {

/// About half a day, at three one-second trials each.
constexpr std::size_t max_points = 10'000;

/// A study's points, without trials, and its comparisons, in a results with one bare header. Throws
/// input_error for too many points, or for a setting that could act at none of them. Without
/// `inputs`, the files that settings name are not read.
results expand(const study& plan, tenant_inputs* inputs = nullptr);

}  // namespace cotenant::launcher
