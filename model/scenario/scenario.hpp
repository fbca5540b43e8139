#pragma once

#include <string>
#include <vector>

#include "model/settings/setting_table.hpp"

namespace cotenant::inline model {

/// A group of like workers.
struct tenant {
  std::string name;
  model::settings settings;
};

/// What runs at once in one trial. A plain run has one tenant.
struct scenario {
  std::vector<model::tenant> tenants;

  /// For the settings that all tenants share, such as the window.
  [[nodiscard]] const model::settings& common() const { return tenants.front().settings; }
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

model::scenario single_tenant(const model::settings& settings);

/// One tenant with the whole device to itself.
model::scenario alone_of(const model::scenario& scenario, std::size_t tenant);

/// The most slices that the other settings allow.
int most_slices(const model::settings& settings);

/// Throws input_error if the settings contradict each other, whatever the device.
void check_consistency(const model::scenario& scenario);

/// Equal for two scenarios exactly when their trials measure the same thing.
std::string identity_of(const model::scenario& scenario);

void to_json(json& object, const model::tenant& value);
void from_json(const json& object, model::tenant& value);
void to_json(json& array, const model::scenario& value);
void from_json(const json& array, model::scenario& value);

}  // namespace cotenant::inline model
