// A workload that shares nothing with the sliced pipeline: each query fills a buffer.

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "model/settings/declare.hpp"
#include "tests/workloads/toy/toy_settings.hpp"
#include "workloads/workload_spec.hpp"

namespace cotenant::workloads::toy {
namespace {

class toy_spec final : public workload_spec {
 public:
  [[nodiscard]] std::string_view name() const override { return "toy"; }
  [[nodiscard]] std::string_view summary() const override { return "fills a buffer"; }

  [[nodiscard]] std::vector<setting_spec> own_settings() const override {
    return {declare(&toy_settings::words, codec::integer{1, 1 << 20},
                    {.name = "words",
                     .default_text = "1000",
                     .help = "Length of the buffer.",
                     .needs = "workload toy",
                     .effect = work_effect::changes})};
  }

  [[nodiscard]] std::vector<trial_figure> own_figures() const override {
    return {{{.key = "words_per_s",
              .heading = "words a second",
              .interval = "words_per_s",
              .in_main_table = true},
             [](const tenant_trial& part) {
               return part.qps() * part.settings.own<toy_settings>().words;
             }}};
  }

  [[nodiscard]] query_profile query(const model::settings& settings) const override {
    return {.demand = query_demand{.kernel_bytes = 4.0 * settings.own<toy_settings>().words}};
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_spec> make_spec() { return std::make_unique<toy_spec>(); }

}  // namespace cotenant::workloads::toy
