#pragma once

#include <chrono>

#include "model/support/quantities.hpp"

namespace cotenant::ipc {

/// CLOCK_MONOTONIC on Linux, whose readings mean the same in every process.
using monotonic_clock = std::chrono::steady_clock;
using instant = monotonic_clock::time_point;

inline instant now() { return monotonic_clock::now(); }

}  // namespace cotenant::ipc
