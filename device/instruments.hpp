#pragma once

#include <cstdint>

#include "device/kernel_call.hpp"

// Kernels that observe the device instead of computing. Every one that waits has a time limit, in
// ticks of the device's clock.
namespace cotenant::device {

kernel_call empty_kernel();

/// Runs on every unit it may, setting `seen[id]` for each. `seen` has max_units entries.
kernel_call unit_census_kernel(std::uint32_t* seen, int units, std::uint64_t dwell_ticks);

/// Sets `*started`, then waits until `*latch` is set. Both are in mapped memory.
kernel_call latch_kernel(std::uint32_t* started, const std::uint32_t* latch,
                         std::uint64_t limit_ticks);

/// Waits until `*counter` is `least` or more. If the limit passes first it sets `*timed_out`, and
/// once that is set it does not wait at all. Both are in mapped memory.
kernel_call counter_wait_kernel(const std::uint64_t* counter, std::uint64_t least,
                                std::uint64_t* timed_out, std::uint64_t limit_ticks);

/// Sets `*counter`, unless a wait has timed out: what follows such a wait is no result.
kernel_call counter_signal_kernel(std::uint64_t* counter, std::uint64_t value,
                                  const std::uint64_t* timed_out);

/// The stretches in which a kernel that read the clock without a pause did not run.
struct clock_log {
  static constexpr std::uint32_t capacity = 512;
  struct gap {
    std::uint64_t from;
    std::uint64_t to;
  };

  std::uint64_t began;
  std::uint64_t ended;
  std::uint32_t gap_count;
  gap gaps[capacity];  // NOLINT(*-avoid-c-arrays): device code cannot call std::array's members
};

/// Reads the clock for `span_ticks`, or until the log is full, and logs gaps over `gap_ticks`.
kernel_call clock_watch_kernel(clock_log* log, std::uint64_t span_ticks, std::uint64_t gap_ticks);

}  // namespace cotenant::device
