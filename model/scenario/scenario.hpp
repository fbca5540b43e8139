#pragma once

#include <string>
#include <vector>

#include "model/settings/setting_table.hpp"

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

  [[nodiscard]] bool has_program() const;

  /// The one with `rate max`, if any.
  [[nodiscard]] std::optional<std::size_t> tenant_seeking_rate() const;

  /// Whether all tenants' queries are the same work under the same kind of load, so that they add
  /// up.
  [[nodiscard]] bool tenants_alike() const;
};

/// The name of a plain run's tenant.
constexpr std::string_view only_tenant = "main";

scenario single_tenant(const settings& values);

/// One tenant with the whole device to itself.
scenario alone_of(const scenario& whole, std::size_t tenant);

/// The most slices that the other settings allow.
int most_slices(const settings& values);

/// Throws input_error if the settings contradict each other, whatever the device.
void check_consistency(const scenario& whole);

/// Equal for two scenarios exactly when their trials measure the same thing.
std::string identity_of(const scenario& whole);

void to_json(json& object, const tenant& value);
void from_json(const json& object, tenant& value);
void to_json(json& array, const scenario& value);
void from_json(const json& array, scenario& value);

}  // namespace cotenant
