#pragma once

// What all-reduce, stages and split-matmul share: their workers are the ranks of one group.

#include <cstdint>
#include <optional>

#include "model/settings/setting_spec.hpp"

namespace cotenant::workloads {

enum class reduce_algorithm : std::uint8_t { ring, direct };
constexpr auto names_of(reduce_algorithm) { return names("ring", "direct"); }

enum class peer_wait_mode : std::uint8_t { host, stream, kernel };
constexpr auto names_of(peer_wait_mode) { return names("host", "stream", "kernel"); }

/// A workload declares only those that it reads.
struct group_settings {
  peer_wait_mode peer_wait{};
  reduce_algorithm algorithm{};
  std::int64_t size{};
  int inflight{};
  std::optional<int> layers;
};

}  // namespace cotenant::workloads
