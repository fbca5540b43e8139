#pragma once

#include <cstdint>

#include "device/counters.hpp"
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

/// Only waits and signals.
kernel_call counter_kernel(const counter_orders& orders);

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
