#pragma once

#include <cstddef>
#include <cstdint>

// How kernels wait for counters in mapped memory, and raise one.
namespace cotenant::device {

/// What the kernels of one stream share. It is in device memory, and its addresses are mapped.
struct counter_table {
  const std::uint64_t* counters;  ///< The first of up to 32 that kernels may wait for.
  std::size_t stride;             ///< From one to the next, in elements.
  std::uint64_t* own_counter;
  std::uint64_t* timed_out;  ///< Set when a wait has lasted `limit_ticks`.
  std::uint64_t limit_ticks;
  unsigned has_timed_out;  ///< The same, where kernels can read it quickly. Starts as 0.
  unsigned blocks_ended;   ///< Starts as 0.
};

/// What one kernel does before and after its work. Once a wait has timed out, no kernel waits or
/// signals: what follows such a wait is no result.
struct counter_orders {
  counter_table* table;
  std::uint32_t awaited;  ///< A bit for each counter that must first reach `least`.
  std::uint64_t least;
  std::uint64_t signal;  ///< If not 0, it goes to the own counter once the results are visible.
};

}  // namespace cotenant::device
