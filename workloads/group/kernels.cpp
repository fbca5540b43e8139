// The kernel of an all-reduce, for a GPU and for the host.

#include "workloads/group/kernels.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include "device/counters_in_kernel.hpp"
#include "device/kernel_language.hpp"

namespace cotenant::workloads {
namespace {

#ifdef COTENANT_GPU

// Each block waits for its stores before it signals, so a few large ones are fastest.
constexpr unsigned block_threads = 1024;

/// `Sources` is their number, so that all reads are under way at once, or 0 for any number.
template <int Sources>
__global__ void __launch_bounds__(block_threads)
    sum_kernel(const vector_sum sum, const sum_arguments call) {
  device::await_counters(call.counters);
  for (std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; index < sum.quads;
       index += std::size_t{gridDim.x} * blockDim.x) {
    float4 total = make_float4(0, 0, 0, 0);
#pragma unroll 4
    for (int source = 0; source < (Sources > 0 ? Sources : sum.source_count); ++source) {
      const float* const first =
          sum.sources[source] + (source < sum.shifted_sources ? call.shift : 0);
      const float4 part = reinterpret_cast<const float4*>(first)[index];
      total = make_float4(total.x + part.x, total.y + part.y, total.z + part.z, total.w + part.w);
    }
    for (int target = 0; target < sum.target_count; ++target) {
      reinterpret_cast<float4*>(sum.targets[target])[index] = total;
    }
    if (call.witness != nullptr && index + 1 == sum.quads) {
      *call.witness = total.x;
    }
  }
  device::signal_counter(call.counters);
}

template <int Sources>
void launch_sum(const sum_arguments& call, void* stream) {
  const std::size_t blocks =
      call.counters.awaited != 0 ? 1 : (call.sum->quads + block_threads - 1) / block_threads;
  sum_kernel<Sources><<<static_cast<unsigned>(blocks), block_threads, 0,
                        static_cast<device::gpu_stream_handle>(stream)>>>(*call.sum, call);
}

void run_sum(const sum_arguments& call, void* stream) {
  switch (call.sum->source_count) {
    case 2:
      return launch_sum<2>(call, stream);
    case 4:
      return launch_sum<4>(call, stream);
    default:
      return launch_sum<0>(call, stream);
  }
}

#else

COTENANT_CPU_KERNEL void sum_on_cpu(const vector_sum& sum, std::size_t shift) {
  constexpr std::size_t piece = 2048;  // stays in the first-level cache
  const std::size_t count = sum.quads * quad;
  for (std::size_t first = 0; first < count; first += piece) {
    const std::size_t length = std::min(piece, count - first);
    std::array<float, piece> total{};
    for (int source = 0; source < sum.source_count; ++source) {
      const float* const part =
          sum.sources[source] + first + (source < sum.shifted_sources ? shift : 0);
      for (std::size_t i = 0; i < length; ++i) {
        total[i] += part[i];
      }
    }
    for (int target = 0; target < sum.target_count; ++target) {
      std::copy_n(total.data(), length, sum.targets[target] + first);
    }
  }
}

void run_sum(const sum_arguments& call, void* /*stream*/) {
  device::await_counters(call.counters);
  sum_on_cpu(*call.sum, call.shift);
  if (call.witness != nullptr) {
    *call.witness = call.sum->targets[0][(call.sum->quads - 1) * quad];
  }
  device::signal_counter(call.counters);
}

#endif

}  // namespace

device::kernel_call sum_call(const sum_arguments& arguments) {
  return device::kernel_call::of<run_sum>(arguments);
}

}  // namespace cotenant::workloads
