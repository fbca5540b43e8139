#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "workloads/group/spec/group_spec.hpp"
#include "workloads/products/product_settings.hpp"
#include "workloads/shared_settings.hpp"
#include "workloads/stages/stage_layers.hpp"

namespace cotenant::workloads::stages {
namespace {

int inflight_of(const model::settings& settings) { return settings.own<group_settings>().inflight; }

class stages_spec final : public group_spec {
 public:
  [[nodiscard]] std::string_view name() const override { return "stages"; }
  [[nodiscard]] std::string_view summary() const override {
    return "a chain of matrix products, with a stage of it in each worker";
  }

  [[nodiscard]] std::vector<setting_spec> own_settings() const override {
    return concatenated({group_spec::own_settings(),
                         {declare_layers(), declare_inflight(&group_settings::inflight)},
                         declare_product_settings()});
  }

  void check(const model::scenario& scenario, std::size_t tenant) const override {
    group_spec::check(scenario, tenant);
    const model::settings settings = scenario.settings_of(tenant);
    settings.own<product_settings>().check();
    check_built_in_inflight(inflight_of(settings));
    require(layers_of(settings) >= settings.procs,
            fmt::format("layers: {} are too few for {} stages; allowed: auto, or at least procs",
                        layers_of(settings), settings.procs));
  }

  [[nodiscard]] query_profile query(const model::settings& settings) const override {
    const auto& own = settings.own<product_settings>();
    const int layers = layers_of(settings);
    const auto input_bytes = static_cast<double>(own.input_bytes());
    const int matrices = inflight_of(settings) + layers_before(settings, 1) + 1;
    // A layer reads x and W and writes the sums, which the activation reads to write the next x.
    const double bytes_per_element = (3 * input_bytes) + (2 * element_bytes);
    return {.demand = own.demand(layers, layers * own.area() * bytes_per_element),
            .pattern = issue_pattern{.in_flight = inflight_of(settings), .kernels = 2 * layers},
            .group = group_profile{.is_chain = true,
                                   .meetings = settings.procs > 1 ? 1 : 0,
                                   .waits_in_kernel = waits_in_kernel(settings),
                                   .work_grows_with_ranks = !settings.own<group_settings>().layers},
            .footprint = {.host_bytes = own.area() * 2 * element_bytes,
                          .device_bytes = own.area() * ((matrices * input_bytes) + element_bytes),
                          .set_by = "matrix",
                          .lowered_by = "matrix, layers or inflight"},
            .work_name = "layers"};
  }

  [[nodiscard]] relief relieve(bottleneck limit, const model::settings& settings) const override {
    const bool has_room = inflight_of(settings) < 2 * settings.procs;
    if (limit == bottleneck::arithmetic || limit == bottleneck::device_memory) {
      return {.remedies = {
                  {settings.own<product_settings>().half_the_side(), gain_from_half_the_load}}};
    }
    if ((limit == bottleneck::idle_ranks || limit == bottleneck::calls) && has_room) {
      return by_setting(advice_kind::fill_the_stages, "inflight",
                        std::to_string(2 * settings.procs));
    }
    if (limit == bottleneck::slow_rank && layers_of(settings) % settings.procs != 0) {
      return {
          .advice = {
              {advice_kind::even_layers, {}, {1.0 * layers_of(settings), 1.0 * settings.procs}}}};
    }
    return group_spec::relieve(limit, settings);
  }

 protected:
  [[nodiscard]] knob own_knob() const override { return {"inflight", {}, 64}; }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_spec> make_spec() { return std::make_unique<stages_spec>(); }

}  // namespace cotenant::workloads::stages
