#pragma once

#include <cstdint>

#include "device/counters.hpp"
#include "device/kernel_language.hpp"

// For files that hold kernels. Every thread calls await_counters() before its first load, and
// signal_counter() after its last store.
namespace cotenant::device {

#ifdef COTENANT_GPU

/// Only a kernel of one block may wait, or it could leave no room for the kernel that it waits for.
/// The block has a thread for each counter.
__device__ inline void await_counters(const counter_orders& orders) {
  if (orders.awaited == 0) {
    return;
  }
  counter_table& table = *orders.table;
  if (threadIdx.x < 32 && (orders.awaited >> threadIdx.x & 1) != 0 && table.has_timed_out == 0) {
    const std::uint64_t* const counter = table.counters + threadIdx.x * table.stride;
    const std::uint64_t began = device_clock();
    for (const std::uint64_t limit = table.limit_ticks;
         acquire_from_host(counter) < orders.least;) {
      if (device_clock() - began > limit) {
        *table.timed_out = table.has_timed_out = 1;
        break;
      }
    }
  }
  __syncthreads();
}

/// The last block to end gives the signal.
__device__ inline void signal_counter(const counter_orders& orders) {
  if (orders.signal == 0) {
    return;
  }
  await_own_stores();
  __syncthreads();
  if (threadIdx.x != 0) {
    return;
  }
  counter_table& table = *orders.table;
  if (gridDim.x > 1) {
    release_to_device();
    if (atomicAdd(&table.blocks_ended, 1U) != gridDim.x - 1) {
      return;
    }
    acquire_from_device();
    table.blocks_ended = 0;
  }
  volatile std::uint64_t* const counter = table.has_timed_out == 0 ? table.own_counter : nullptr;
  release_to_host();
  if (counter != nullptr) {
    *counter = orders.signal;
  }
}

#else

/// It keeps its CPU, as the GPU's kernel keeps the device.
inline void await_counters(const counter_orders& orders) {
  const std::uint64_t began = device_clock();
  for (std::size_t index = 0; index < 32; ++index) {
    while ((orders.awaited >> index & 1U) != 0 && orders.table->has_timed_out == 0 &&
           __atomic_load_n(orders.table->counters + (index * orders.table->stride),
                           __ATOMIC_ACQUIRE) < orders.least) {
      if (device_clock() - began > orders.table->limit_ticks) {
        orders.table->has_timed_out = 1;
        __atomic_store_n(orders.table->timed_out, 1, __ATOMIC_RELAXED);
      }
    }
  }
}

inline void signal_counter(const counter_orders& orders) {
  if (orders.signal != 0 && orders.table->has_timed_out == 0) {
    __atomic_store_n(orders.table->own_counter, orders.signal, __ATOMIC_RELEASE);
  }
}

#endif

}  // namespace cotenant::device
