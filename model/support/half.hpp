#pragma once

#include <cstdint>

// Conversions to and from IEEE half precision, for finite values that are 0 or normal. Neither
// C++20 nor the two GPU compilers have a common type for it.

#if defined(__CUDACC__) || defined(__HIP__)
#define COTENANT_HOST_AND_DEVICE __attribute__((host)) __attribute__((device))
#else
#define COTENANT_HOST_AND_DEVICE
#endif

namespace cotenant::inline model {

using half_bits = std::uint16_t;

/// The difference between the two formats' exponent biases, in a float's exponent field.
constexpr std::uint32_t half_rebias = 112U << 23U;

/// Rounds to the nearest, and a tie to even.
COTENANT_HOST_AND_DEVICE inline half_bits to_half(float value) {
  const auto bits = __builtin_bit_cast(std::uint32_t, value);
  const std::uint32_t size = bits & 0x7fffffffU;
  const std::uint32_t rounded = (size - half_rebias + 0xfffU + ((size >> 13U) & 1U)) >> 13U;
  return static_cast<half_bits>(((bits >> 16U) & 0x8000U) | (size == 0 ? 0 : rounded));
}

inline float from_half(half_bits half) {
  const std::uint32_t size = half & 0x7fffU;
  return __builtin_bit_cast(
      float, ((half & 0x8000U) << 16U) | (size == 0 ? 0 : (size << 13U) + half_rebias));
}

}  // namespace cotenant::inline model
