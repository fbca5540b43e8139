#pragma once

#include <cstdint>

#include "model/support/names.hpp"

namespace cotenant::ipc {

/// The phases of a worker in a trial, in order. The names complete "the worker crashed while ...".
enum class phase : std::uint8_t {
  starting,
  allocating,
  connecting,  ///< Only the ranks of a group have it.
  verifying,
  ready,
  first_query,
  running,
  measured,
  checking,
  done
};
constexpr auto names_of(phase) {
  return names("starting", "allocating", "exchanging memory handles", "verifying",
               "waiting at the barrier", "running its first query", "running",
               "keeping up the load after the window", "checking its output", "finishing");
}

}  // namespace cotenant::ipc
