// The matmul workload: the vectors hold square row-major matrices, and c = a x b for each.
//
// Inputs are small whole numbers, so sums are exact in float32 in any order; and none is zero, so
// changing any input changes the result in the same place.

#include <algorithm>

#include "device/kernel_language.hpp"
#include "workloads/sliced/run/arithmetic.hpp"

namespace cotenant::workloads {
namespace {

struct matmul_arguments {
  const float* a;
  const float* b;
  float* c;
  std::size_t products;
  std::size_t side;
};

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

class matmul_arithmetic final : public arithmetic {
 public:
  explicit matmul_arithmetic(std::size_t side) : side_(side) {}

  [[nodiscard]] std::size_t grain() const override { return side_ * side_; }
  [[nodiscard]] std::size_t steps_per_answer() const override { return side_; }

  [[nodiscard]] input_pair inputs_from(std::uint64_t bits) const override {
    const auto small = [](std::uint64_t five_bits) {
      return static_cast<float>(1 + (five_bits % 16)) * (five_bits % 32 < 16 ? 1.0F : -1.0F);
    };
    return {.a = small(bits), .b = small(bits >> 32U)};
  }

  [[nodiscard]] float answer(const vectors& host, std::size_t index) const override {
    const float* const row = host.a + (index / side_ * side_);
    const float* const column = host.b + (index / grain() * grain()) + (index % side_);
    double sum = 0;
    for (std::size_t k = 0; k < side_; ++k) {
      sum += double{row[k]} * column[k * side_];
    }
    return static_cast<float>(sum);
  }

  [[nodiscard]] device::kernel_call kernel(const vectors& slice, int /*pass*/) const override {
    return device::kernel_call::of<run_matmul>(matmul_arguments{.a = slice.a,
                                                                .b = slice.b,
                                                                .c = slice.c,
                                                                .products = slice.count / grain(),
                                                                .side = side_});
  }

 private:
  std::size_t side_;
};

}  // namespace

std::unique_ptr<arithmetic> make_matmul_arithmetic(const model::settings& settings) {
  return std::make_unique<matmul_arithmetic>(static_cast<std::size_t>(settings.matrix));
}

}  // namespace cotenant::workloads
