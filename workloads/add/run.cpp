// The add workload: c = a + b, then `intensity` dependent multiply-adds. Each later kernel of a
// slice does the same with c in place of a.
//
// Every value is a whole number below 2^24, which float32 holds exactly, and each multiply-add is
// x * 1 + 1 or x * 1 - 1. So no intensity loses a bit of the inputs, every step shows in the
// result, and the answer has a closed form that shares no code with the kernels.

#include <cstdint>
#include <memory>
#include <vector>

#include "workloads/add/add_settings.hpp"
#include "workloads/add/kernels.hpp"
#include "workloads/sliced/run/arithmetic.hpp"

namespace cotenant::workloads::add {
namespace {

class add_arithmetic final : public arithmetic {
 public:
  explicit add_arithmetic(const pipeline_settings& settings)
      : intensity_(settings.dependent_steps),
        in_host_memory_(settings.memory == memory_kind::mapped) {
    // a starts below -2^22 and 1024 kernels add at most 2^22 of b, which leaves 2^24 to count up.
    for (int pass = 0; pass < settings.kernels; ++pass) {
      const int direction = counted_ + intensity_ <= (1 << 24) ? 1 : -1;
      directions_.push_back(direction);
      counted_ += direction * intensity_;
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

  [[nodiscard]] device::kernel_call kernel(const vectors& slice, int pass) const override {
    return add_call(arguments_of(slice, pass));
  }

  void compute_on_host(const vectors& part) const override {
    for (int pass = 0; pass < std::ssize(directions_); ++pass) {
      add_on_cpu(arguments_of(part, pass));
    }
  }

  [[nodiscard]] device::kernel_call resident_kernel(const ring_view& ring) const override {
    return resident_add_call(ring, steps_of(0));
  }

 private:
  [[nodiscard]] add_arguments arguments_of(const vectors& slice, int pass) const {
    return {.x = pass == 0 ? slice.a : slice.c,
            .b = slice.b,
            .c = slice.c,
            .count = slice.count,
            .steps = steps_of(pass),
            .in_host_memory = in_host_memory_};
  }

  [[nodiscard]] step_arguments steps_of(int pass) const {
    return {.intensity = intensity_,
            .factor = 1,
            .increment = static_cast<float>(directions_.at(static_cast<std::size_t>(pass)))};
  }

  int intensity_;
  bool in_host_memory_;
  int counted_ = 0;  ///< What all the multiply-adds come to.
  std::vector<int> directions_;
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_run> make_run(const run_site& site) {
  const pipeline_settings settings{site.settings, site.settings.own<add_settings>().work()};
  return make_sliced_run(site, settings, std::make_unique<add_arithmetic>(settings));
}

}  // namespace cotenant::workloads::add
