// The matmul workload: the vectors hold square row-major matrices, and c = a x b for each.
//
// Inputs are small whole numbers, so sums are exact in float32 in any order; and none is zero, so
// changing any input changes the result in the same place.

#include <cstdint>
#include <memory>

#include "workloads/matmul/kernels.hpp"
#include "workloads/matmul/matmul_settings.hpp"
#include "workloads/sliced/run/sliced_run.hpp"

namespace cotenant::workloads::matmul {
namespace {

class matmul_arithmetic final : public arithmetic {
 public:
  explicit matmul_arithmetic(std::size_t side) : side_(side) {}

  [[nodiscard]] std::size_t steps_per_answer() const override { return side_; }

  [[nodiscard]] input_pair inputs_from(std::uint64_t bits) const override {
    const auto small = [](std::uint64_t five_bits) {
      return static_cast<float>(1 + (five_bits % 16)) * (five_bits % 32 < 16 ? 1.0F : -1.0F);
    };
    return {.a = small(bits), .b = small(bits >> 32U)};
  }

  [[nodiscard]] float answer(const vectors& host, std::size_t index) const override {
    const float* const row = host.a + (index / side_ * side_);
    const float* const column = host.b + (index / area() * area()) + (index % side_);
    double sum = 0;
    for (std::size_t k = 0; k < side_; ++k) {
      sum += double{row[k]} * column[k * side_];
    }
    return static_cast<float>(sum);
  }

  [[nodiscard]] device::kernel_call kernel(const vectors& slice, int /*pass*/) const override {
    return matmul_call({.a = slice.a,
                        .b = slice.b,
                        .c = slice.c,
                        .products = slice.count / area(),
                        .side = side_});
  }

 private:
  [[nodiscard]] std::size_t area() const { return side_ * side_; }

  std::size_t side_;
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_run> make_run(const run_site& site) {
  const auto& own = site.settings.own<matmul_settings>();
  return make_sliced_run(site, {site.settings, own.work()},
                         std::make_unique<matmul_arithmetic>(static_cast<std::size_t>(own.side)));
}

}  // namespace cotenant::workloads::matmul
