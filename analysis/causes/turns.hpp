#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "model/results/probe.hpp"

namespace cotenant::analysis {

/// When one kernel that read the device's clock without a pause ran, in ticks.
struct clock_watch {
  std::uint64_t began = 0;
  std::uint64_t ended = 0;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> gaps;
};

/// From two workers' watches: whether they ran side by side, and if not, the time slice and the
/// cost of a switch. Leaves null what the watches cannot show.
void read_turns(const clock_watch& one, const clock_watch& other, std::optional<double> ticks_per_s,
                device_probe& into);

}  // namespace cotenant::analysis
