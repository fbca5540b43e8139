#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "launcher/procedures/run_context.hpp"

namespace cotenant::launcher {

struct trial_slot {
  std::size_t point = 0;
  int repeat = 0;

  bool operator==(const trial_slot&) const = default;
};

/// The trials that these points still lack, in rounds that each take the points in a seeded order,
/// so that drift falls on all alike.
std::vector<trial_slot> missing_trials(const results& so_far,
                                       const std::vector<std::size_t>& points);

/// Runs and records them, after a pilot where there is a target-ci. A point stops at its first
/// failure.
void measure_points(const run_context& context, const std::vector<std::size_t>& points);

/// The trials of a pilot.
constexpr int pilot_trials = 5;

}  // namespace cotenant::launcher
