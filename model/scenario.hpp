#pragma once

#include <string>
#include <vector>

#include "model/setting_table.hpp"

namespace cotenant {

/// A group of like workers.
struct tenant {
  std::string name;
  settings values;
};

/// What runs at once in one trial. A plain run has one tenant.
struct scenario {
  std::vector<tenant> tenants;

  /// For the settings that all tenants share, such as the window.
  [[nodiscard]] const settings& common() const { return tenants.front().values; }
  [[nodiscard]] int worker_count() const;
};

scenario single_tenant(const settings& values);

/// Throws input_error if the settings contradict each other, whatever the device.
void check_consistency(const scenario& whole);

/// Equal for two scenarios exactly when their trials measure the same thing.
std::string identity_of(const scenario& whole);

void to_json(json& object, const tenant& value);
void from_json(const json& object, tenant& value);
void to_json(json& array, const scenario& value);
void from_json(const json& array, scenario& value);

}  // namespace cotenant
