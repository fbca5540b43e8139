#pragma once

#include <cstddef>

#include "device/counters.hpp"
#include "device/kernel_call.hpp"

namespace cotenant::workloads {

/// Every rank's address is an argument of the kernel.
constexpr int most_ranks = 32;

/// Vectors are read and written in aligned groups of this many floats.
constexpr std::size_t quad = 4;

/// A sum that waits for counters runs as one block. That pays for up to so many quads.
constexpr std::size_t quads_in_one_block = 4096;

/// Writes the sum of the sources to each of the targets.
struct vector_sum {
  // NOLINTBEGIN(*-avoid-c-arrays): device code cannot call std::array's members
  const float* sources[most_ranks];
  float* targets[most_ranks];
  // NOLINTEND(*-avoid-c-arrays)
  int source_count;
  int shifted_sources;  ///< The first so many are read from `shift` elements on.
  int target_count;
  std::size_t quads;
};

struct sum_arguments {
  const vector_sum* sum;  ///< In host memory. It outlives the call.
  std::size_t shift;
  float* witness;  ///< Also gets the first element of the last quad. May be null.
  device::counter_orders counters;
};

device::kernel_call sum_call(const sum_arguments& arguments);

}  // namespace cotenant::workloads
