// The kernels of the add workload, for a GPU and for the host.

#include "workloads/add/kernels.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "device/kernel_language.hpp"
#include "workloads/sliced/run/ring_server.hpp"

namespace cotenant::workloads::add {
namespace {

struct resident_arguments {
  ring_view ring;
  step_arguments steps;
};

#ifdef COTENANT_GPU

constexpr std::size_t per_thread = 4;

/// A slice as pieces of work: first the 16-byte quads of its body, then each of the few elements
/// outside it. The three vectors are aligned alike.
struct pieces {
  std::size_t head;  ///< Elements before the first 16-byte boundary.
  std::size_t quads;
  std::size_t count;

  __host__ __device__ pieces(const float* c, std::size_t elements)
      : head((per_thread - reinterpret_cast<std::uintptr_t>(c) / sizeof(float) % per_thread) %
             per_thread) {
    head = head < elements ? head : elements;
    quads = (elements - head) / per_thread;
    count = elements - quads * (per_thread - 1);
  }

  __device__ std::size_t index_of(std::size_t piece) const {
    if (piece < quads) {
      return head + piece * per_thread;
    }
    return piece - quads < head ? piece - quads : piece - quads + quads * per_thread;
  }

  template <bool Fresh>
  __device__ float4 load(const float* vector, std::size_t piece) const {
    const float* const first = vector + index_of(piece);
    const auto* const quad = reinterpret_cast<const float4*>(first);
    if (piece < quads) {
      return Fresh ? device::load_fresh(quad) : *quad;
    }
    return make_float4(Fresh ? device::load_fresh(first) : *first, 0, 0, 0);
  }

  __device__ void store(float* vector, std::size_t piece, float4 value) const {
    if (piece < quads) {
      *reinterpret_cast<float4*>(vector + index_of(piece)) = value;
    } else {
      vector[index_of(piece)] = value.x;
    }
  }
};

__device__ float4 add_four(float4 x, float4 b, const step_arguments& call) {
  float4 sum = make_float4(x.x + b.x, x.y + b.y, x.z + b.z, x.w + b.w);
#pragma unroll 16
  for (int i = 0; i < call.intensity; ++i) {
    sum.x = fmaf(sum.x, call.factor, call.increment);
    sum.y = fmaf(sum.y, call.factor, call.increment);
    sum.z = fmaf(sum.z, call.factor, call.increment);
    sum.w = fmaf(sum.w, call.factor, call.increment);
  }
  return sum;
}

// Quads and single elements meet in one loop, so that a ragged slice takes no longer than an even
// one.
__global__ void add_kernel(add_arguments call) {
  const pieces work{call.c, call.count};
  for (std::size_t piece = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; piece < work.count;
       piece += std::size_t{gridDim.x} * blockDim.x) {
    work.store(
        call.c, piece,
        add_four(work.load<false>(call.x, piece), work.load<false>(call.b, piece), call.steps));
  }
}

/// With a thread for every piece, all reads go out before any write, and the link works in one
/// direction at a time. These few keep it full both ways; arithmetic needs more to hide behind.
std::size_t threads_for_the_link(int intensity) {
  return 6144 + (64 * static_cast<std::size_t>(intensity));
}

void run_add(const add_arguments& call, void* stream) {
  std::size_t threads = pieces{call.c, call.count}.count;
  if (call.in_host_memory) {
    threads = std::min(threads, threads_for_the_link(call.steps.intensity));
  }
  // Small slices spread over more units in small blocks; large ones launch faster in large blocks.
  const unsigned block = threads < (1 << 16) ? 128 : 256;
  add_kernel<<<static_cast<unsigned>((threads + block - 1) / block), block, 0,
               static_cast<device::gpu_stream_handle>(stream)>>>(call);
}

constexpr unsigned server_threads = 1024;

__global__ void __launch_bounds__(server_threads) resident_add_kernel(resident_arguments call) {
  // One block has few threads to wait for the link with, so each has several reads under way.
  constexpr unsigned depth = 4;
  serve_ring(call.ring, [&](const vectors& task) {
    const pieces work{task.c, task.count};
    for (std::size_t first = threadIdx.x; first < work.count; first += depth * server_threads) {
      float4 a[depth];
      float4 b[depth];
#pragma unroll
      for (unsigned i = 0; i < depth; ++i) {
        if (const std::size_t piece = first + i * server_threads; piece < work.count) {
          a[i] = work.load<true>(task.a, piece);
          b[i] = work.load<true>(task.b, piece);
        }
      }
#pragma unroll
      for (unsigned i = 0; i < depth; ++i) {
        if (const std::size_t piece = first + i * server_threads; piece < work.count) {
          work.store(task.c, piece, add_four(a[i], b[i], call.steps));
        }
      }
    }
  });
}

void run_resident_add(const resident_arguments& call, void* stream) {
  resident_add_kernel<<<call.ring.servers, server_threads, 0,
                        static_cast<device::gpu_stream_handle>(stream)>>>(call);
}

#else

void run_add(const add_arguments& call, void* /*stream*/) { add_on_cpu(call); }

void run_resident_add(const resident_arguments& call, void* /*stream*/) {
  serve_ring(call.ring, [&](const vectors& task) {
    add_on_cpu({.x = task.a, .b = task.b, .c = task.c, .count = task.count, .steps = call.steps});
  });
}

#endif

}  // namespace

device::kernel_call add_call(const add_arguments& arguments) {
  return device::kernel_call::of<run_add>(arguments);
}

device::kernel_call resident_add_call(const ring_view& ring, const step_arguments& steps) {
  return device::kernel_call::of<run_resident_add>(resident_arguments{ring, steps});
}

}  // namespace cotenant::workloads::add
