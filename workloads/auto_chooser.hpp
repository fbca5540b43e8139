#pragma once

#include <functional>
#include <optional>

#include "model/results/probe.hpp"
#include "model/scenario/device_info.hpp"
#include "model/settings/setting_spec.hpp"
#include "model/support/immovable.hpp"

namespace cotenant::workloads {

/// What an `auto` is chosen from.
struct choice_basis {
  const device_info& device;
  std::function<device_probe()> ceilings;
  /// The QPS of a short closed loop of the tenant alone, with these changes. Null if they are
  /// refused, or if it fails.
  std::function<std::optional<double>(const setting_changes&)> pilot;
};

/// Gives values to a workload's settings that were left as `auto`, by measuring:
///
///     slices auto --choose, adopt--> slices auto (4) --settle--> slices 4
///                                    as results show it          as workers run it
class auto_chooser : public immovable {
 public:
  /// About how many pilots choosing takes. Null if nothing is left to choose.
  [[nodiscard]] virtual std::optional<int> pilots_needed(const model::settings& settings) const = 0;
  /// Throws std::runtime_error if the ceilings that it needs were not measured.
  [[nodiscard]] virtual setting_changes choose(const model::settings& settings,
                                               const choice_basis& basis) const = 0;
  /// Throws input_error if these values could not have been chosen.
  virtual void adopt(model::settings& settings, const setting_changes& chosen) const = 0;
  virtual void settle(tenant_settings& settings) const = 0;
};

}  // namespace cotenant::workloads
