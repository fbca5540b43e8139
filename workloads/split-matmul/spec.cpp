#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "workloads/group/spec/group_spec.hpp"
#include "workloads/products/product_settings.hpp"

namespace cotenant::workloads::split_matmul {
namespace {

class split_matmul_spec final : public group_spec {
 public:
  [[nodiscard]] std::string_view name() const override { return "split-matmul"; }
  [[nodiscard]] std::string_view summary() const override {
    return "a matrix product that is split over the workers and joined by an all-reduce";
  }

  [[nodiscard]] std::vector<setting_spec> own_settings() const override {
    return concatenated({group_spec::own_settings(),
                         {declare_algorithm(), declare_layers()},
                         declare_product_settings()});
  }

  void check(const model::scenario& scenario, std::size_t tenant) const override {
    group_spec::check(scenario, tenant);
    const model::settings settings = scenario.settings_of(tenant);
    const auto& own = settings.own<product_settings>();
    own.check();
    require(
        settings.procs <= own.side,
        fmt::format("procs: {} ranks are more than the {} columns of the matrix; allowed: 1 to {}",
                    settings.procs, own.side, own.side));
  }

  [[nodiscard]] query_profile query(const model::settings& settings) const override {
    const auto& own = settings.own<product_settings>();
    const int layers = settings.own<group_settings>().layers.value_or(1);
    // A single rank needs no all-reduce.
    const reduction_cost cost = settings.procs > 1 ? reduction_cost_of(settings) : reduction_cost{};
    const auto input_bytes = static_cast<double>(own.input_bytes());
    const double matrices = 2 + (static_cast<double>(layers) / settings.procs);
    // The ranks read x and W once between them. Each writes and reads sums, and writes its next x.
    const double bytes_per_element = ((2 + settings.procs) * input_bytes) +
                                     (((2 * settings.procs) + cost.vectors_moved) * element_bytes);
    return {
        .demand = own.demand(layers, layers * own.area() * bytes_per_element),
        .pattern = issue_pattern{.kernels = layers * (2 + cost.kernel_steps)},
        .group = group_profile{.kernel_steps =
                                   settings.procs > 1 ? (layers * (1 + cost.kernel_steps)) + 1 : 1,
                               .meetings = layers * cost.meetings,
                               .waits_in_kernel = waits_in_kernel(settings)},
        .footprint = {.host_bytes = own.area() * 2 * element_bytes,
                      .device_bytes = own.area() * ((matrices * input_bytes) + (2 * element_bytes)),
                      .set_by = "matrix",
                      .lowered_by = "matrix, layers or procs"},
        .work_name = "layers",
        // One process ignores both settings. Fixing them lets all splits share one baseline.
        .unsplit = settings.procs > 1
                       ? setting_changes{{"algorithm", "ring"}, {"peer-wait", "host"}}
                       : setting_changes{}};
  }

  [[nodiscard]] relief relieve(bottleneck limit, const model::settings& settings) const override {
    if (limit == bottleneck::arithmetic) {
      return {.remedies = {
                  {settings.own<product_settings>().half_the_side(), gain_from_half_the_load}}};
    }
    if (limit == bottleneck::calls || limit == bottleneck::idle_ranks ||
        limit == bottleneck::device_memory) {
      relief found = by_direct_algorithm(settings);
      if (found.advice.empty() && settings.procs > 1) {
        found = {.advice = {{advice_kind::fewer_ranks}},
                 .remedies = {{.changes = {{"procs", "1"}}}}};
      }
      return found;
    }
    return group_spec::relieve(limit, settings);
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_spec> make_spec() { return std::make_unique<split_matmul_spec>(); }

}  // namespace cotenant::workloads::split_matmul
