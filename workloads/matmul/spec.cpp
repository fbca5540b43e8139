#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "model/settings/declare.hpp"
#include "workloads/matmul/matmul_settings.hpp"
#include "workloads/sliced/spec/sliced_spec.hpp"

namespace cotenant::workloads::matmul {
namespace {

class matmul_spec final : public sliced_spec {
 public:
  [[nodiscard]] std::string_view name() const override { return "matmul"; }
  [[nodiscard]] std::string_view summary() const override {
    return "a batch of matrix products c = a x b, on float32";
  }

  [[nodiscard]] std::vector<setting_spec> own_settings() const override {
    std::vector<setting_spec> all = sliced_spec::own_settings();
    all.push_back(
        declare(&matmul_settings::side, codec::integer{4, 16384},
                {.name = "matrix",
                 .default_text = "256",
                 .help = "The side of each matrix; size must be a multiple of its square.",
                 .column = 17,
                 .needs = "workload matmul",
                 .effect = work_effect::changes}));
    return all;
  }

  void check(const model::scenario& scenario, std::size_t tenant) const override {
    sliced_spec::check(scenario, tenant);
    const pipeline_settings settings = pipeline_of(scenario.settings_of(tenant));
    const int side = settings.own<matmul_settings>().side;
    require(settings.size % settings.grain == 0,
            fmt::format("size: {} elements are not a whole number of {} x {} matrices; allowed: a "
                        "multiple of {}",
                        settings.size, side, side, count_text(settings.grain)));
    const std::int64_t matrices = settings.size / settings.grain;
    require(settings.slices_itself() || settings.slice_count() <= matrices,
            fmt::format("slices: {} slices are more than the matrices in size; allowed: 1 to {}",
                        settings.slice_count(), matrices));
  }

  [[nodiscard]] slice_work work(const model::settings& settings) const override {
    return settings.own<matmul_settings>().work();
  }

  [[nodiscard]] setting_changes half_the_arithmetic(
      const model::settings& settings) const override {
    return {{"matrix", std::to_string(settings.own<matmul_settings>().side / 2)}};
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_spec> make_spec() { return std::make_unique<matmul_spec>(); }

}  // namespace cotenant::workloads::matmul
