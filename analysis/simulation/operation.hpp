#pragma once

#include "analysis/simulation/event_queue.hpp"
#include "analysis/simulation/recipe.hpp"

namespace cotenant::analysis::simulation {

/// A step on its way through the device. Its lane keeps it in place until it is done.
struct operation {
  const step* plan = nullptr;
  std::size_t worker = 0;
  double pace = 1;  ///< The factor on the plan's times.
  event done;

  double gap_ns = 0;  ///< From when it is ready until it can start.
  double issued_ns = 0;
  double called_ns = 0;  ///< The same moment on the CPUs' clock.
  double started_ns = 0;
  int obstacles = 0;  ///< Its dependencies that have not ended, and the call if it is not made yet.
  bool has_ended = false;
  std::int64_t unplaced_blocks = 0;
  std::int64_t running_blocks = 0;
  std::optional<std::size_t> open_wave;  ///< The number of a wave that more of its blocks can join.

  /// Its time if it has the device to itself.
  [[nodiscard]] double own_run_ns() const { return plan->run_ns * pace; }
};

}  // namespace cotenant::analysis::simulation
