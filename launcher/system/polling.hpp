#pragma once

#include <thread>

#include "ipc/system/clock.hpp"

namespace cotenant::launcher {

/// Whether `condition` comes to hold within `limit`, if it is tried every `interval`.
template <class Condition>
bool holds_within(nanoseconds limit, nanoseconds interval, const Condition& condition) {
  for (const ipc::instant deadline = ipc::now() + limit; !condition();
       std::this_thread::sleep_for(interval)) {
    if (ipc::now() > deadline) {
      return false;
    }
  }
  return true;
}

}  // namespace cotenant::launcher
