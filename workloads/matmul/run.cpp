// The matmul workload: the vectors hold square row-major matrices, and c = a x b for each.
//
// Inputs are small whole numbers, so sums are exact in float32 in any order; and none is zero, so
// changing any input changes the result in the same place.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "model/support/half.hpp"
#include "workloads/matmul/matmul_work.hpp"
#include "workloads/products/run/multiplier.hpp"
#include "workloads/sliced/run/arithmetic.hpp"

namespace cotenant::workloads::matmul {
namespace {

/// A whole number from 1 to `most`, or from -1 to -`most`.
float small_value(std::uint64_t bits, std::uint64_t most) {
  return static_cast<float>(1 + (bits % most)) * (bits % (2 * most) < most ? 1.0F : -1.0F);
}

float word_of(float first, float second) {
  return std::bit_cast<float>(std::array{to_half(first), to_half(second)});
}

class matmul_arithmetic final : public arithmetic {
 public:
  matmul_arithmetic(const product_settings& settings, const device::device_facts& facts)
      : settings_(settings),
        side_(static_cast<std::size_t>(settings.side)),
        multiplier_(settings, facts) {}

  [[nodiscard]] std::size_t steps_per_answer() const override {
    return settings_.is_half() ? 8 * side_ : side_;
  }

  [[nodiscard]] input_pair inputs_from(std::uint64_t bits) const override {
    if (!settings_.is_half()) {
      return {.a = small_value(bits, 16), .b = small_value(bits >> 32U, 16)};
    }
    // Sums of these stay far below 2048, up to which fp16 holds every whole number.
    const auto word = [](std::uint64_t some) {
      return word_of(small_value(some, 2), small_value(some >> 8U, 2));
    };
    return {.a = word(bits), .b = word(bits >> 32U)};
  }

  [[nodiscard]] float answer(const vectors& host, std::size_t index) const override {
    if (!settings_.is_half()) {
      return element_of_product(host, index,
                                [](const float* words, std::size_t at) { return words[at]; });
    }
    const auto half_at = [](const float* words, std::size_t at) {
      return from_half(std::bit_cast<std::array<half_bits, 2>>(words[at / 2])[at % 2]);
    };
    return word_of(element_of_product(host, 2 * index, half_at),
                   element_of_product(host, (2 * index) + 1, half_at));
  }

  [[nodiscard]] device::kernel_call kernel(const vectors& slice, int /*pass*/) const override {
    return multiplier_.call_for(product_of(slice));
  }

  void compute_on_host(const vectors& part) const override { multiply_on_cpu(product_of(part)); }

 private:
  [[nodiscard]] device::matrix_product product_of(const vectors& slice) const {
    const int side = settings_.side;
    return {.a = slice.a,
            .b = slice.b,
            .c = slice.c,
            .rows = side,
            .columns = side,
            .depth = side,
            .a_stride = side,
            .count =
                static_cast<int>(static_cast<std::int64_t>(slice.count) / work_of(settings_).grain),
            .half_inputs = settings_.is_half(),
            .half_result = settings_.is_half()};
  }

  template <class Reader>
  [[nodiscard]] float element_of_product(const vectors& host, std::size_t index,
                                         Reader value_at) const {
    const std::size_t area = side_ * side_;
    const std::size_t row = index / side_ * side_;
    const std::size_t column = (index / area * area) + (index % side_);
    double sum = 0;
    for (std::size_t k = 0; k < side_; ++k) {
      sum += double{value_at(host.a, row + k)} * value_at(host.b, column + (k * side_));
    }
    return static_cast<float>(sum);
  }

  product_settings settings_;
  std::size_t side_;
  multiplier multiplier_;
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_run> make_run(const run_site& site) {
  const auto& own = site.settings.own<product_settings>();
  return make_sliced_run(site, {site.settings, work_of(own)},
                         std::make_unique<matmul_arithmetic>(own, site.context.facts()));
}

}  // namespace cotenant::workloads::matmul
