#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "workloads/sliced/sliced_settings.hpp"
#include "workloads/workload_spec.hpp"

namespace cotenant::workloads {

/// The spec of a workload that runs on the sliced pipeline. It adds only its arithmetic.
class sliced_spec : public workload_spec, public auto_chooser {
 public:
  [[nodiscard]] virtual slice_work work(const model::settings& settings) const = 0;
  /// The change that halves the arithmetic of a query and keeps its bytes.
  [[nodiscard]] virtual setting_changes half_the_arithmetic(
      const model::settings& settings) const = 0;
  [[nodiscard]] pipeline_settings pipeline_of(const model::settings& settings) const {
    return {settings, work(settings)};
  }

  [[nodiscard]] std::vector<setting_spec> own_settings() const override {
    return declare_sliced_settings();
  }

  // checks.cpp
  void check(const model::scenario& scenario, std::size_t tenant) const override;
  void check_on_device(const model::scenario& scenario, std::span<placement* const> workers,
                       const device_info& device) const override;
  [[nodiscard]] std::optional<obstacle> obstacle_to_masks(const model::settings& settings,
                                                          const device_info& device) const override;

  [[nodiscard]] query_profile query(const model::settings& settings) const override;
  [[nodiscard]] std::vector<caution> cautions(const model::settings& settings,
                                              const worker_result& worker) const override;

  // relief.cpp
  [[nodiscard]] relief relieve(bottleneck limit, const model::settings& settings) const override;

  // tuning.cpp
  [[nodiscard]] std::unique_ptr<tuning_rules> tuning() const override;

  [[nodiscard]] const auto_chooser* chooser() const override { return this; }
  [[nodiscard]] std::optional<int> pilots_needed(const model::settings& settings) const override;
  [[nodiscard]] setting_changes choose(const model::settings& settings,
                                       const choice_basis& basis) const override;
  void adopt(model::settings& settings, const setting_changes& chosen) const override;
  void settle(tenant_settings& settings) const override;
};

}  // namespace cotenant::workloads
