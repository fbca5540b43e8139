// The kernels of the matmul workload, for a GPU and for the host.

#include "workloads/matmul/kernels.hpp"

#include <algorithm>

#include "device/kernel_language.hpp"

namespace cotenant::workloads::matmul {
namespace {

#ifdef COTENANT_GPU

// A block makes one tile of c, and each of its threads a patch of that tile.
constexpr unsigned tile = 64;
constexpr unsigned patch = 4;
constexpr unsigned depth = 16;
constexpr unsigned threads_across = tile / patch;

__global__ void matmul_kernel(matmul_arguments call) {
  __shared__ float a_tile[depth][tile + 1];  // transposed; the padding avoids bank conflicts
  __shared__ float b_tile[depth][tile];
  const unsigned side = static_cast<unsigned>(call.side);
  const unsigned tiles = (side + tile - 1) / tile;
  const std::size_t base = std::size_t{blockIdx.x / (tiles * tiles)} * side * side;
  const unsigned top = blockIdx.x / tiles % tiles * tile;
  const unsigned left = blockIdx.x % tiles * tile;
  const unsigned row = threadIdx.x / threads_across * patch;
  const unsigned column = threadIdx.x % threads_across * patch;
  const auto element = [&](const float* matrix, unsigned i, unsigned j) {
    return i < side && j < side ? matrix[base + i * side + j] : 0.0F;
  };

  float sums[patch][patch] = {};
  for (unsigned first = 0; first < side; first += depth) {
    for (unsigned i = threadIdx.x; i < depth * tile; i += blockDim.x) {
      a_tile[i % depth][i / depth] = element(call.a, top + i / depth, first + i % depth);
      b_tile[i / tile][i % tile] = element(call.b, first + i / tile, left + i % tile);
    }
    __syncthreads();
#pragma unroll
    for (unsigned k = 0; k < depth; ++k) {
#pragma unroll
      for (unsigned i = 0; i < patch * patch; ++i) {
        sums[i / patch][i % patch] += a_tile[k][row + i / patch] * b_tile[k][column + i % patch];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (unsigned at = 0; at < patch * patch; ++at) {
    const unsigned i = top + row + at / patch;
    const unsigned j = left + column + at % patch;
    if (i < side && j < side) {
      call.c[base + i * side + j] = sums[at / patch][at % patch];
    }
  }
}

void run_matmul(const matmul_arguments& call, void* stream) {
  const std::size_t tiles = (call.side + tile - 1) / tile;
  matmul_kernel<<<static_cast<unsigned>(call.products * tiles * tiles),
                  threads_across * threads_across, 0,
                  static_cast<device::gpu_stream_handle>(stream)>>>(call);
}

#else

COTENANT_CPU_KERNEL void multiply_on_cpu(const float* a, const float* b, float* c,
                                         std::size_t side) {
  constexpr std::size_t depth = 64;  // rows of b that stay in the cache
  std::fill_n(c, side * side, 0.0F);
  for (std::size_t first = 0; first < side; first += depth) {
    for (std::size_t i = 0; i < side; ++i) {
      for (std::size_t k = first; k < std::min(first + depth, side); ++k) {
        const float factor = a[(i * side) + k];
        for (std::size_t j = 0; j < side; ++j) {
          c[(i * side) + j] += factor * b[(k * side) + j];
        }
      }
    }
  }
}

void run_matmul(const matmul_arguments& call, void* /*stream*/) {
  const std::size_t area = call.side * call.side;
  for (std::size_t at = 0; at < call.products * area; at += area) {
    multiply_on_cpu(call.a + at, call.b + at, call.c + at, call.side);
  }
}

#endif

}  // namespace

device::kernel_call matmul_call(const matmul_arguments& arguments) {
  return device::kernel_call::of<run_matmul>(arguments);
}

}  // namespace cotenant::workloads::matmul
