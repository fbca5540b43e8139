#pragma once

#include "analysis/simulation/sms.hpp"

namespace cotenant::analysis::simulation {

/// What a wave finds as it starts, beyond its own SMs.
struct surroundings {
  const memory_model* memory = nullptr;
  double now_ns = 0;  ///< On the clock of that model.
  double clock_slowdown = 1;
};

/// Sets the time, load and power of a wave's blocks.
void time_wave(wave& placed, const surroundings& around);

}  // namespace cotenant::analysis::simulation
