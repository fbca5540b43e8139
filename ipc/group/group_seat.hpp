#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "ipc/control.hpp"

namespace cotenant::ipc {

enum class membership : std::uint8_t { absent, joined, left };

/// What one rank shows to the others of its group.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): a device writes the first line
struct alignas(cache_line_bytes) group_seat {
  /// Steps that the rank has finished, over all its queries. Its stream or a kernel may write it.
  std::atomic<std::uint64_t> steps{0};
  std::atomic<std::uint64_t> timed_out{0};  ///< Set by a kernel that has waited too long.

  alignas(cache_line_bytes) std::atomic<std::uint64_t> queries_finished{0};
  std::atomic<std::uint64_t> queries_begun{0};  ///< Only the leader writes this.
  std::atomic<std::uint32_t> rounds_ended{0};
  std::atomic<ipc::membership> membership{ipc::membership::absent};

  alignas(cache_line_bytes) std::array<std::byte, cache_line_bytes> offer{};  ///< Set on joining.
};

}  // namespace cotenant::ipc
