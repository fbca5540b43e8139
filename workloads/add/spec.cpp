#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/settings/declare.hpp"
#include "workloads/add/add_settings.hpp"
#include "workloads/sliced/spec/sliced_spec.hpp"

namespace cotenant::workloads::add {
namespace {

class add_spec final : public sliced_spec {
 public:
  [[nodiscard]] std::string_view name() const override { return "add"; }
  [[nodiscard]] std::string_view summary() const override { return "c = a + b, on float32"; }

  [[nodiscard]] std::vector<setting_spec> own_settings() const override {
    std::vector<setting_spec> all = sliced_spec::own_settings();
    all.push_back(declare(&add_settings::kernels, codec::integer{1, 1024},
                          {.name = "kernels",
                           .default_text = "1",
                           .help = "Dependent kernels per slice, back to back.",
                           .needs = "workload add",
                           .effect = work_effect::changes,
                           .axis = {.down_rank = 10}}));
    all.push_back(declare(&add_settings::intensity, codec::integer{0, 10'000'000},
                          {.name = "intensity",
                           .default_text = "0",
                           .help = "Extra dependent multiply-adds per element in each kernel.",
                           .needs = "workload add",
                           .effect = work_effect::changes,
                           .axis = {.down_rank = 20}}));
    return all;
  }

  [[nodiscard]] slice_work work(const model::settings& settings) const override {
    return settings.own<add_settings>().work();
  }

  [[nodiscard]] setting_changes half_the_arithmetic(
      const model::settings& settings) const override {
    return {{"intensity", std::to_string(settings.own<add_settings>().intensity / 2)}};
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_spec> make_spec() { return std::make_unique<add_spec>(); }

}  // namespace cotenant::workloads::add
