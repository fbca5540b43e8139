#pragma once

#include <algorithm>

namespace cotenant::analysis::simulation {

/// The factor on the time of blocks while the GPU lowers its clock to stay within its power. A
/// power of 1 is that of busy tensor cores on all SMs. A kernel's recorded time already holds what
/// its power `alone` costs it.
inline double power_slowdown(double alone, double in_all) {
  constexpr double at_full_clock = 0.6;
  constexpr double steepness = 0.6;
  return 1 + (steepness * std::max((in_all / std::max(at_full_clock, alone)) - 1, 0.0));
}

}  // namespace cotenant::analysis::simulation
