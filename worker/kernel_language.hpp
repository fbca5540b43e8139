#pragma once

// For files that hold kernels, which are compiled once per back end: COTENANT_GPU tells which half
// of such a file is in force, and on a GPU this brings in the vendor's device intrinsics.

#if defined(__CUDACC__)
#define COTENANT_GPU

#include <cuda_runtime.h>

namespace cotenant {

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

}  // namespace cotenant

#elif defined(__HIP__)
#define COTENANT_GPU

#include <hip/hip_runtime.h>

namespace cotenant {

using gpu_stream_handle = hipStream_t;

__device__ inline unsigned long long device_clock() {
#if defined(__HIP_DEVICE_COMPILE__)  // HIP 5.2 declares it for the device pass only.
  return wall_clock64();
#else
  return 0;
#endif
}

__device__ inline unsigned device_unit_id() { return __smid(); }

}  // namespace cotenant

#elif defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
// The loader picks the widest version that the CPU has, before ThreadSanitizer would be ready.
#define COTENANT_CPU_KERNEL __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define COTENANT_CPU_KERNEL
#endif
