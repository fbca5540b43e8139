#pragma once

// For files that hold kernels, which are compiled once per back end: COTENANT_GPU tells which half
// of such a file is in force, and on a GPU this brings in the vendor's device intrinsics.

#include <cstdint>

#ifdef __CUDACC__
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

/// Reads host memory that changes while this kernel runs. It is only a hint to pass the caches by.
template <class T>
__device__ T load_fresh(const T* address) {
  return __ldcv(address);
}

/// Reads a flag of the host's. What the host wrote before it is then visible too.
__device__ inline std::uint64_t acquire_from_host(const volatile std::uint64_t* flag) {
  std::uint64_t value = 0;
  asm volatile("ld.acquire.sys.u64 %0, [%1];" : "=l"(value) : "l"(flag) : "memory");
  return value;
}

/// Before a barrier after which another thread releases this one's results. NVIDIA's barrier orders
/// them by itself.
__device__ inline void await_own_stores() {}

/// Between writing results and setting the flag that stands for them.
__device__ inline void release_to_host() { asm volatile("fence.acq_rel.sys;" ::: "memory"); }

/// The same between two blocks of a kernel, which costs less.
__device__ inline void release_to_device() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }

/// Between reading another block's flag and release_to_host(), whose fence acquires too.
__device__ inline void acquire_from_device() {}

}  // namespace cotenant::device

#elif defined(__HIP__)
#define COTENANT_GPU

#include <hip/hip_runtime.h>

namespace cotenant::device {

using gpu_stream_handle = hipStream_t;

__device__ inline unsigned long long device_clock() {
#ifdef __HIP_DEVICE_COMPILE__  // HIP 5.2 declares it for the device pass only.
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

__device__ inline std::uint64_t acquire_from_host(const volatile std::uint64_t* flag) {
  return __atomic_load_n(flag, __ATOMIC_ACQUIRE);
}

/// On MI200 and MI300 a wave passes a barrier with its stores under way.
__device__ inline void await_own_stores() {
#if defined(__gfx90a__) || defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || \
    defined(__gfx950__)
  asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
#endif
}

/// clang 19 leaves out the wait for the fence's write-back there (llvm/llvm-project#178316).
__device__ inline void release_to_host() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "");
  await_own_stores();
}

__device__ inline void release_to_device() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
  await_own_stores();
}

__device__ inline void acquire_from_device() { __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent"); }

}  // namespace cotenant::device

#else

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
