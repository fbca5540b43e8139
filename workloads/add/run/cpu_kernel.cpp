#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

#include "device/kernel_language.hpp"
#include "workloads/add/kernels.hpp"

namespace cotenant::workloads::add {
namespace {

// Enough independent chains to fill the vector units, few enough to stay in registers.
constexpr std::size_t chains = 64;

// It touches only its own copy, and a sanitizer would make it a hundred times slower.
__attribute__((no_sanitize("address", "undefined", "thread"))) COTENANT_CPU_KERNEL void step_chains(
    float* values, const step_arguments& call) {
  float sums[chains];  // NOLINT(*-avoid-c-arrays): std::array's members would be instrumented
  std::memcpy(sums, values, sizeof sums);
  for (int round = 0; round < call.intensity; ++round) {
    for (float& sum : sums) {
      sum = (sum * call.factor) + call.increment;
    }
  }
  std::memcpy(values, sums, sizeof sums);
}

COTENANT_CPU_KERNEL void add_vectors(const add_arguments& call) {
  if (call.steps.intensity == 0) {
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
    step_chains(sums.data(), call.steps);
    std::copy_n(sums.begin(), length, call.c + first);
  }
}

}  // namespace

void add_on_cpu(const add_arguments& call) { add_vectors(call); }

}  // namespace cotenant::workloads::add
