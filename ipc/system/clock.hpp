#pragma once

#include <chrono>

#include "model/support/quantities.hpp"

namespace cotenant::ipc {

/// CLOCK_MONOTONIC on Linux, whose readings mean the same in every process.
using instant = std::chrono::steady_clock::time_point;

inline instant now() { return std::chrono::steady_clock::now(); }

/// The CPU time that this process has used.
inline std::chrono::nanoseconds process_cpu_time() {
  timespec used{};
  static_cast<void>(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used));
  return std::chrono::seconds{used.tv_sec} + std::chrono::nanoseconds{used.tv_nsec};
}

}  // namespace cotenant::ipc
