#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "device/counters.hpp"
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
  device::counter_orders counters{};  ///< For the kernel of the step that is being issued.
};

/// Some peers have finished so many steps of the same query.
struct peer_progress {
  std::uint32_t ranks = 0;  ///< A bit for each.
  std::size_t steps = 0;
};

constexpr std::uint32_t bit_of(int rank) { return 1U << static_cast<unsigned>(rank); }

/// One step of a rank's part in a query. All ranks have the same number of them.
struct group_step {
  peer_progress needs;
  std::function<void(device::stream&, const group_query&)> issue;  ///< Empty if it only waits.

  // Which parts of the query's `counters` its kernel can carry out, to save an operation each.
  bool can_wait = false;
  bool can_signal = false;
};

}  // namespace cotenant::workloads
