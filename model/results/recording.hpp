#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "model/results/timeline.hpp"

namespace cotenant::inline model {

/// A call in which the host waited for the device.
struct host_wait {
  int worker = 0;
  bool is_explicit = true;  ///< False for a call that was meant to return at once, and did not.
  std::int64_t from_ns = 0;
  std::int64_t to_ns = 0;
};

/// What the observer knows of one worker, beside its operations.
struct worker_recording {
  std::int64_t unmasked_kernels = 0;
  std::int64_t complete_until_ns = 0;  ///< Operations that were issued later may be missing.
  std::map<int, int> priorities;       ///< By stream.
};

/// All that the observers saw of one window, on a clock that starts when the window opens.
struct recording {
  timeline operations;
  std::vector<host_wait> waits;
  std::vector<worker_recording> workers;
};

constexpr std::size_t most_operations_of_a_query = 50'000;

/// One query of a profile, on a clock that starts as it does.
struct recorded_query {
  std::int64_t length_ns = 0;
  double worth = 1;  ///< The queries that it stands for, if their starts are not known.
  std::vector<activity> operations;
  std::vector<host_wait> waits;  ///< In the order of their ends.

  /// False for one that is too long, or whose figures no query could have.
  [[nodiscard]] bool plausible() const;
};

COTENANT_DECLARE_JSON(host_wait, worker_recording, recorded_query)

}  // namespace cotenant::inline model
