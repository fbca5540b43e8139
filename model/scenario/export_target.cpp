#include "model/scenario/export_target.hpp"

#include <algorithm>

namespace cotenant::inline model {

std::optional<std::string> inexpressible_in(export_target target, const model::scenario& scenario) {
  const sharing_abilities can = abilities_of(target);
  if (!can.mps && scenario.common.under_mps()) {
    return "MPS";
  }
  if (!can.masks &&
      std::ranges::any_of(scenario.tenants, &tenant_settings::masked, &tenant::settings)) {
    return "a mask";
  }
  return std::nullopt;
}

}  // namespace cotenant::inline model
