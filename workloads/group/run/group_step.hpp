#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "device/device.hpp"

namespace cotenant::workloads {

/// What tells one query from the others.
struct group_query {
  std::size_t lane = 0;
  /// Which of a few inputs it has. Each query of a lane has another than the one before, so a stale
  /// result cannot pass for its own.
  std::size_t variant = 0;
  float* witness =
      nullptr;  ///< Mapped memory for one element of the result, which the host checks.
};

/// A peer has finished so many steps of the same query.
struct peer_progress {
  int rank = 0;
  std::size_t steps = 0;
};

/// One step of a rank's part in a query. All ranks have the same number of them.
struct group_step {
  std::vector<peer_progress> needs;
  std::function<void(device::stream&, const group_query&)> issue;  ///< Empty if it only waits.
};

}  // namespace cotenant::workloads
