#pragma once

// The reader of stored settings. A later release may have written names or values that this one
// lacks. The reader declares a setting for each, so other code shows and compares them like any
// other.

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/settings/setting_spec.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::workloads {

/// A setting that is null or missing has its default. If a value is unknown, so is the workload,
/// and nothing is concluded from the settings. Throws input_error or json::exception.
model::settings read_settings(const json& object);

/// The table of settings, followed by those that only these tenants have.
std::shared_ptr<const std::vector<setting_spec>> settings_in(
    std::span<const model::settings> tenants);

/// Lets a declared setting show a stored value that it cannot parse.
setting_spec with_unknown_values(setting_spec spec);

/// What this version does not know of a stored setting.
struct unknown_setting {
  enum class part : std::uint8_t { name, value, use };

  part unknown{};  ///< `use` means that by this version's rules the setting would not apply.
  setting_text text;
  std::shared_ptr<const json> stored;
};

/// A tenant's unknown settings, by name.
const std::map<std::string, unknown_setting>& unknown_settings(const tenant_settings& settings);

}  // namespace cotenant::workloads
