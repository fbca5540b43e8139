// The add workload: c = a + b, then `intensity` dependent multiply-adds. Each later kernel of a
// slice does the same with c in place of a.
//
// Every value is a whole number below 2^24, which float32 holds exactly, and each multiply-add is
// x * 1 + 1 or x * 1 - 1. So no intensity loses a bit of the inputs, every step shows in the
// result, and the answer has a closed form that shares no code with the kernels.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "worker/kernel_language.hpp"
#include "worker/workload.hpp"

namespace cotenant {
namespace {

struct add_arguments {
  const float* x;
  const float* b;
  float* c;
  std::size_t count;
  int intensity;
  float factor;  // always 1, but the compiler must not know
  float increment;
};

#ifdef COTENANT_GPU

constexpr std::size_t per_thread = 4;

/// Elements before the first 16-byte boundary. The three vectors are aligned alike.
__host__ __device__ std::size_t head_of(const add_arguments& call) {
  const std::size_t head =
      (per_thread - reinterpret_cast<std::uintptr_t>(call.c) / sizeof(float) % per_thread) %
      per_thread;
  return head < call.count ? head : call.count;
}

__device__ float4 add_four(float4 x, float4 b, const add_arguments& call) {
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

// The few elements outside the 16-byte body get a thread each, after the body's threads. All
// threads meet in one loop, so that a ragged slice takes no longer than an even one.
__global__ void add_kernel(add_arguments call) {
  const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t head = head_of(call);
  const std::size_t quads = (call.count - head) / per_thread;
  const bool in_body = thread < quads;
  std::size_t index = head + thread * per_thread;
  if (!in_body) {
    index = thread - quads < head ? thread - quads : thread - quads + quads * per_thread;
    if (index >= call.count) {
      return;
    }
  }
  const float4 x = in_body ? *reinterpret_cast<const float4*>(call.x + index)
                           : make_float4(call.x[index], 0, 0, 0);
  const float4 b = in_body ? *reinterpret_cast<const float4*>(call.b + index)
                           : make_float4(call.b[index], 0, 0, 0);
  const float4 sum = add_four(x, b, call);
  if (in_body) {
    *reinterpret_cast<float4*>(call.c + index) = sum;
  } else {
    call.c[index] = sum.x;
  }
}

void run_add(const add_arguments& call, void* stream) {
  const std::size_t quads = (call.count - head_of(call)) / per_thread;
  const std::size_t threads = quads + (call.count - quads * per_thread);
  // Small slices spread over more units in small blocks; large ones launch faster in large blocks.
  const unsigned block = threads < (1 << 16) ? 128 : 256;
  add_kernel<<<static_cast<unsigned>((threads + block - 1) / block), block, 0,
               static_cast<gpu_stream_handle>(stream)>>>(call);
}

#else

// Enough independent chains to fill the vector units, few enough to stay in registers.
constexpr std::size_t chains = 64;

// It touches only its own copy, and a sanitizer would make it a hundred times slower.
__attribute__((no_sanitize("address", "undefined", "thread"))) COTENANT_CPU_KERNEL void step_chains(
    float* values, const add_arguments& call) {
  float sums[chains];  // NOLINT(*-avoid-c-arrays): std::array's members would be instrumented
  std::memcpy(sums, values, sizeof sums);
  for (int round = 0; round < call.intensity; ++round) {
    for (float& sum : sums) {
      sum = (sum * call.factor) + call.increment;
    }
  }
  std::memcpy(values, sums, sizeof sums);
}

COTENANT_CPU_KERNEL void add_on_cpu(const add_arguments& call) {
  if (call.intensity == 0) {
    for (std::size_t i = 0; i < call.count; ++i) {
      call.c[i] = call.x[i] + call.b[i];
    }
    return;
  }
  for (std::size_t first = 0; first < call.count; first += chains) {
    const std::size_t length = std::min(chains, call.count - first);
    std::array<float, chains> sums{};
    for (std::size_t i = 0; i < length; ++i) {
      sums[i] = call.x[first + i] + call.b[first + i];
    }
    step_chains(sums.data(), call);
    std::copy_n(sums.begin(), length, call.c + first);
  }
}

void run_add(const add_arguments& call, void* /*stream*/) { add_on_cpu(call); }

#endif

class add_workload final : public workload {
 public:
  add_workload(int kernels, int intensity) : intensity_(intensity) {
    // a starts below -2^22 and 1024 kernels add at most 2^22 of b, which leaves 2^24 to count up.
    for (int pass = 0; pass < kernels; ++pass) {
      const int direction = counted_ + intensity <= (1 << 24) ? 1 : -1;
      directions_.push_back(direction);
      counted_ += direction * intensity;
    }
  }

  [[nodiscard]] input_pair inputs_from(std::uint64_t bits) const override {
    const auto a = static_cast<int>(bits % (1U << 22)) - (1 << 23);
    const auto b = static_cast<int>((bits >> 32) % (1U << 13)) - (1 << 12);
    return {.a = static_cast<float>(a), .b = static_cast<float>(b)};
  }

  [[nodiscard]] float answer(const vectors& host, std::size_t index) const override {
    return static_cast<float>(double{host.a[index]} +
                              (double{host.b[index]} * static_cast<double>(directions_.size())) +
                              counted_);
  }

  [[nodiscard]] kernel_call kernel(const vectors& slice, int pass) const override {
    return kernel_call::of<run_add>(add_arguments{
        .x = pass == 0 ? slice.a : slice.c,
        .b = slice.b,
        .c = slice.c,
        .count = slice.count,
        .intensity = intensity_,
        .factor = 1,
        .increment = static_cast<float>(directions_.at(static_cast<std::size_t>(pass)))});
  }

 private:
  int intensity_;
  int counted_ = 0;  ///< What all the multiply-adds come to.
  std::vector<int> directions_;
};

}  // namespace

std::unique_ptr<workload> make_add_workload(const settings& values) {
  return std::make_unique<add_workload>(values.kernels, values.intensity);
}

}  // namespace cotenant
