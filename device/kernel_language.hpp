#pragma once

// For files that hold kernels, which are compiled once per back end: COTENANT_GPU tells which half
// of such a file is in force, and on a GPU this brings in the vendor's device intrinsics.

#if defined(__CUDACC__)
#define COTENANT_GPU

#include <cuda_runtime.h>

namespace cotenant::device {

using gpu_stream_handle = cudaStream_t;

__device__ inline unsigned long long device_clock() {
  unsigned long long ticks = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ticks));
  return ticks;
}

__device__ inline unsigned device_unit_id() {
  unsigned id = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
  return id;
}

/// Reads host memory that has changed since this kernel began, past any copy in a cache.
template <class T>
__device__ T load_fresh(const T* address) {
  return __ldcv(address);
}

/// Between seeing a flag of the host's and reading what it stands for. load_fresh needs no more.
__device__ inline void acquire_from_host() {}

/// Between writing results and setting the flag that stands for them.
__device__ inline void release_to_host() { __threadfence_system(); }

}  // namespace cotenant::device

#elif defined(__HIP__)
#define COTENANT_GPU

#include <hip/hip_runtime.h>

namespace cotenant::device {

using gpu_stream_handle = hipStream_t;

__device__ inline unsigned long long device_clock() {
#if defined(__HIP_DEVICE_COMPILE__)  // HIP 5.2 declares it for the device pass only.
  return wall_clock64();
#else
  return 0;
#endif
}

__device__ inline unsigned device_unit_id() { return __smid(); }

/// Mapped memory is coherent, so it is never cached.
template <class T>
__device__ T load_fresh(const T* address) {
  return *address;
}

__device__ inline void acquire_from_host() { __threadfence_system(); }

__device__ inline void release_to_host() { __threadfence_system(); }

}  // namespace cotenant::device

#else

#include <cstdint>

#include "ipc/system/clock.hpp"

namespace cotenant::device {

inline std::uint64_t device_clock() {
  return static_cast<std::uint64_t>(ipc::now().time_since_epoch().count());
}

}  // namespace cotenant::device

#if defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
// The loader picks the widest version that the CPU has, before ThreadSanitizer would be ready.
#define COTENANT_CPU_KERNEL __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define COTENANT_CPU_KERNEL
#endif

#endif
