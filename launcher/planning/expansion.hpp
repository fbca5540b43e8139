#pragma once

#include "launcher/planning/study.hpp"
#include "launcher/planning/tenant_inputs.hpp"

namespace cotenant::launcher {

/// About half a day, at three one-second trials each.
constexpr std::size_t max_points = 10'000;

/// Turns a study into points and comparisons, with one bare header and no trials. Throws
/// input_error for too many points, or for a setting that has no effect at any of them. Without
/// `inputs`, the files that settings name are not read.
results expand(const study& plan, tenant_inputs* inputs = nullptr);

}  // namespace cotenant::launcher
