#pragma once

#include <cstdint>

#include "device/kernel_language.hpp"
#include "workloads/sliced/run/ring_view.hpp"

#ifndef COTENANT_GPU
#include <thread>
#endif

// The resident kernel's side of a ring. resident_queue is the host's.
namespace cotenant::workloads {

#ifdef COTENANT_GPU

/// Each block is one server. All its threads call `compute` for each of its tasks.
template <class Compute>
__device__ void serve_ring(const ring_view& ring, Compute compute) {
  __shared__ std::uint64_t shared_served;
  __shared__ bool shared_has_task;
  volatile ring_mailbox& box = ring.mailboxes[blockIdx.x];
  const bool leads = threadIdx.x == 0;
  const std::uint64_t began = device::device_clock();
  const auto expired = [&] { return device::device_clock() - began > ring.lease_ticks; };
  std::uint64_t posted = 0;
  std::uint64_t served = leads ? box.served : 0;

  for (bool fresh = true;; fresh = false) {
    if (leads) {
      // With a backlog the mailbox is not read, which saves a round trip over the link.
      for (bool looking = posted <= served; looking; looking = posted <= served && !expired()) {
        posted = device::acquire_from_host(&box.posted);
      }
      shared_has_task = posted > served && posted != ring_closed && (fresh || !expired());
      shared_served = served;
    }
    __syncthreads();
    if (!shared_has_task) {
      break;
    }
    compute(ring.tasks[(shared_served * ring.servers + blockIdx.x) % ring.task_count]);
    device::await_own_stores();
    __syncthreads();
    if (leads) {
      device::release_to_host();
      box.served = ++served;
    }
  }
  if (leads) {
    box.departures = box.departures + 1;
  }
}

#else

/// A host kernel is one thread, so it is the only server.
template <class Compute>
void serve_ring(const ring_view& ring, Compute compute) {
  ring_mailbox& box = *ring.mailboxes;
  const std::uint64_t began = device::device_clock();
  std::uint64_t served = __atomic_load_n(&box.served, __ATOMIC_RELAXED);
  do {
    const std::uint64_t posted = __atomic_load_n(&box.posted, __ATOMIC_ACQUIRE);
    if (posted == ring_closed) {
      break;
    }
    if (posted > served) {
      compute(ring.tasks[served % ring.task_count]);
      __atomic_store_n(&box.served, ++served, __ATOMIC_RELEASE);
    } else {
      std::this_thread::yield();
    }
  } while (device::device_clock() - began <= ring.lease_ticks);
  __atomic_fetch_add(&box.departures, 1, __ATOMIC_RELEASE);
}

#endif

}  // namespace cotenant::workloads
