#pragma once

#include <cstdint>

#include "workloads/sliced/run/vectors.hpp"

// What the host and a resident kernel share. Tasks are numbered without end: task t is entry
// t % task_count of the table, and belongs to server t % servers.
namespace cotenant::workloads {

/// One server's counts, in mapped memory. Each has a line of its own to poll: on an H200, sixteen
/// blocks that polled one line took 53 µs over a query that one block did in 11.
struct ring_mailbox {
  alignas(128) std::uint64_t posted;  ///< Written by the host.
  alignas(128) std::uint64_t served;  ///< Written by the server, as is the next.
  std::uint64_t departures;           ///< How often its kernel has ended.
};

/// In `posted`: the kernel is to end.
constexpr std::uint64_t ring_closed = ~std::uint64_t{0};

/// The ring as the kernel sees it, with device addresses.
struct ring_view {
  ring_mailbox* mailboxes;
  const vectors* tasks;
  std::uint32_t task_count;
  std::uint32_t servers;
  std::uint64_t lease_ticks;  ///< After this long the kernel ends, between two tasks.
};

}  // namespace cotenant::workloads
