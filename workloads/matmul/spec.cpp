#include <cstdint>
#include <string_view>

#include <fmt/format.h>

#include "workloads/matmul/matmul_work.hpp"
#include "workloads/sliced/spec/sliced_spec.hpp"

namespace cotenant::workloads::matmul {
namespace {

class matmul_spec final : public sliced_spec {
 public:
  [[nodiscard]] std::string_view name() const override { return "matmul"; }
  [[nodiscard]] std::string_view summary() const override {
    return "a batch of matrix products c = a x b";
  }

  [[nodiscard]] std::vector<setting_spec> own_settings() const override {
    return concatenated({sliced_spec::own_settings(), declare_product_settings()});
  }

  void check(const model::scenario& scenario, std::size_t tenant) const override {
    const model::settings settings = scenario.settings_of(tenant);
    const auto& own = settings.own<product_settings>();
    const auto& sliced = settings.own<sliced_settings>();
    const std::int64_t area = std::int64_t{own.side} * own.side;
    own.check();
    require(sliced.size % area == 0,
            fmt::format("size: {} elements are not a whole number of {} x {} matrices; allowed: a "
                        "multiple of {}",
                        sliced.size, own.side, own.side, count_text(area)));
    require(sliced.slices_itself() || sliced.slice_count() <= sliced.size / area,
            fmt::format("slices: {} slices are more than the matrices in size; allowed: 1 to {}",
                        sliced.slice_count(), sliced.size / area));
    require(!own.is_half() || !sliced.host_share.is_asked(),
            "host-share: the CPU computes in fp32; allowed with precision fp32");
    // It would allocate its workspace during the capture.
    require(own.library == product_library::own || sliced.submit == submit_mode::streams,
            "submit: library blas is called anew for each query; allowed: streams");
    sliced_spec::check(scenario, tenant);
  }

  [[nodiscard]] slice_work work(const model::settings& settings) const override {
    return work_of(settings.own<product_settings>());
  }

  [[nodiscard]] setting_changes half_the_arithmetic(
      const model::settings& settings) const override {
    return settings.own<product_settings>().half_the_side();
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_spec> make_spec() { return std::make_unique<matmul_spec>(); }

}  // namespace cotenant::workloads::matmul
