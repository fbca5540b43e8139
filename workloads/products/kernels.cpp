// The kernels of matrix products, for a GPU and for the host.

#include "workloads/products/kernels.hpp"

#include <cstddef>
#include <cstdint>

#include "device/kernel_language.hpp"
#include "model/support/half.hpp"

namespace cotenant::workloads {
namespace {

COTENANT_HOST_AND_DEVICE void activate(const activation_arguments& call, std::size_t index) {
  constexpr int modulus = (2 * activation_limit) + 1;
  const int rest = static_cast<int>(call.sums[index]) % modulus;
  const auto result = static_cast<float>(rest + (rest < 0 ? modulus : 0) - activation_limit);
  if (call.half_results) {
    static_cast<half_bits*>(call.results)[index] = to_half(result);
  } else {
    static_cast<float*>(call.results)[index] = result;
  }
  if (call.witness != nullptr && index + 1 == call.count) {
    *call.witness = result;
  }
}

#ifdef COTENANT_GPU

// A block of 16 x 16 threads makes a tile of c that is 64 columns wide and one or two bands of 64
// rows high. In each band a thread has a patch of 4 x 4.
constexpr int band = 64;
constexpr int patch = 4;
constexpr int step = 16;  ///< Columns of a, and rows of b, that are in shared memory at a time.
constexpr int threads_across = band / patch;
constexpr int block_threads = threads_across * threads_across;

/// Four neighbours in a row, or 0 outside the matrix. `Whole` promises that they are inside, and
/// aligned.
template <bool Whole>
__device__ float4 load_four(const float* matrix, int stride, int row, int column, int rows,
                            int columns) {
  const float* const first = matrix + static_cast<std::size_t>(row) * stride + column;
  if (Whole) {
    return *reinterpret_cast<const float4*>(first);
  }
  const auto one = [&](int offset) {
    return row < rows && column + offset < columns ? first[offset] : 0.0F;
  };
  return make_float4(one(0), one(1), one(2), one(3));
}

// While one half of shared memory is multiplied, the next step is on its way into the other.
template <int Bands, bool Whole>
__global__ void __launch_bounds__(block_threads) product_kernel(device::matrix_product call) {
  // a is transposed, so that a thread reads its four rows at once. The padding spreads the banks.
  __shared__ float4 a_tile[2][step][Bands * threads_across + 1];
  __shared__ float4 b_tile[2][step][threads_across];

  const unsigned across = (call.columns + band - 1) / band;
  const unsigned down = (call.rows + Bands * band - 1) / (Bands * band);
  const std::size_t matrix = blockIdx.x / (across * down);
  const int top = blockIdx.x / across % down * Bands * band;
  const int left = blockIdx.x % across * band;
  const float* const a = static_cast<const float*>(call.a) + matrix * call.rows * call.a_stride;
  const float* const b = static_cast<const float*>(call.b) + matrix * call.depth * call.columns;
  float* const c = static_cast<float*>(call.c) + matrix * call.rows * call.columns;

  const int x = threadIdx.x % threads_across;
  const int y = threadIdx.x / threads_across;
  const int a_row = threadIdx.x / (step / patch);
  const int a_column = threadIdx.x % (step / patch) * patch;

  float4 a_next[Bands];
  float4 b_next;
  const auto fetch = [&](int first) {
#pragma unroll
    for (int i = 0; i < Bands; ++i) {
      a_next[i] = load_four<Whole>(a, call.a_stride, top + i * band + a_row, first + a_column,
                                   call.rows, call.depth);
    }
    b_next =
        load_four<Whole>(b, call.columns, first + y, left + x * patch, call.depth, call.columns);
  };

  float4 sums[Bands * patch] = {};
  fetch(0);
  for (int first = 0, half = 0; first < call.depth; first += step, half ^= 1) {
#pragma unroll
    for (int i = 0; i < Bands; ++i) {
      const float values[] = {a_next[i].x, a_next[i].y, a_next[i].z, a_next[i].w};
#pragma unroll
      for (int k = 0; k < patch; ++k) {
        reinterpret_cast<float*>(a_tile[half][a_column + k])[i * band + a_row] = values[k];
      }
    }
    b_tile[half][y][x] = b_next;
    __syncthreads();
    if (first + step < call.depth) {
      fetch(first + step);
    }
#pragma unroll
    for (int k = 0; k < step; ++k) {
      const float4 right = b_tile[half][k][x];
#pragma unroll
      for (int i = 0; i < Bands; ++i) {
        const float4 four = a_tile[half][k][i * threads_across + y];
        const float factors[] = {four.x, four.y, four.z, four.w};
#pragma unroll
        for (int row = 0; row < patch; ++row) {
          float4& sum = sums[i * patch + row];
          sum = make_float4(fmaf(factors[row], right.x, sum.x), fmaf(factors[row], right.y, sum.y),
                            fmaf(factors[row], right.z, sum.z), fmaf(factors[row], right.w, sum.w));
        }
      }
    }
  }

#pragma unroll
  for (int i = 0; i < Bands * patch; ++i) {
    const int row = top + i / patch * band + y * patch + i % patch;
    const int column = left + x * patch;
    float* const first = c + static_cast<std::size_t>(row) * call.columns + column;
    if (Whole) {
      *reinterpret_cast<float4*>(first) = sums[i];
      continue;
    }
    const float values[] = {sums[i].x, sums[i].y, sums[i].z, sums[i].w};
#pragma unroll
    for (int j = 0; j < patch; ++j) {
      if (row < call.rows && column + j < call.columns) {
        first[j] = values[j];
      }
    }
  }
}

unsigned tiles_of(const device::matrix_product& call, int bands) {
  return call.count * ((call.columns + band - 1) / band) *
         ((call.rows + bands * band - 1) / (bands * band));
}

template <int Bands, bool Whole>
void launch_product(const device::matrix_product& call, void* stream) {
  product_kernel<Bands, Whole>
      <<<tiles_of(call, Bands), block_threads, 0, static_cast<device::gpu_stream_handle>(stream)>>>(
          call);
}

void run_product(const device::matrix_product& call, void* stream) {
  const auto is_aligned = [](const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) % sizeof(float4) == 0;
  };
  const bool is_whole = call.rows % band == 0 && call.columns % band == 0 &&
                        call.depth % step == 0 && call.a_stride % patch == 0 &&
                        is_aligned(call.a) && is_aligned(call.b) && is_aligned(call.c);
  // High tiles read shared memory less, but too few of them would leave units without a block.
  constexpr unsigned tiles_to_fill_a_device = 128;
  if (!is_whole) {
    launch_product<1, false>(call, stream);
  } else if (call.rows % (2 * band) == 0 && tiles_of(call, 2) >= tiles_to_fill_a_device) {
    launch_product<2, true>(call, stream);
  } else {
    launch_product<1, true>(call, stream);
  }
}

__global__ void activation_kernel(activation_arguments call) {
  if (const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
      index < call.count) {
    activate(call, index);
  }
}

void run_activation(const activation_arguments& call, void* stream) {
  activation_kernel<<<static_cast<unsigned>((call.count + block_threads - 1) / block_threads),
                      block_threads, 0, static_cast<device::gpu_stream_handle>(stream)>>>(call);
}

#else

void run_product(const device::matrix_product& call, void* /*stream*/) { multiply_on_cpu(call); }

void run_activation(const activation_arguments& call, void* /*stream*/) {
  for (std::size_t index = 0; index < call.count; ++index) {
    activate(call, index);
  }
}

#endif

}  // namespace

device::kernel_call product_call(const device::matrix_product& product) {
  return device::kernel_call::of<run_product>(product);
}

device::kernel_call activation_call(const activation_arguments& arguments) {
  return device::kernel_call::of<run_activation>(arguments);
}

}  // namespace cotenant::workloads
