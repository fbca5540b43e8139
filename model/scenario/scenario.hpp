#pragma once

#include "model/settings/settings.hpp"

namespace cotenant::inline model {

/// A set of workers with the same settings.
struct tenant {
  std::string name;
  tenant_settings settings;
};

/// What runs at once in one trial. A plain run has one tenant.
struct scenario {
  scenario_settings common;
  std::vector<tenant> tenants;

  /// One tenant's settings together with the common ones.
  [[nodiscard]] model::settings settings_of(std::size_t tenant) const {
    return {common, tenants.at(tenant).settings};
  }
  /// The same for every tenant.
  [[nodiscard]] std::vector<model::settings> all_settings() const;
  /// Replaces one tenant's settings, and the common ones.
  void assign(std::size_t tenant, const model::settings& settings);

  [[nodiscard]] int worker_count() const;
  [[nodiscard]] std::optional<std::size_t> tenant_named(const std::string& name) const;
  /// The tenant with `rate max`, if any.
  [[nodiscard]] std::optional<std::size_t> tenant_seeking_rate() const;
  /// Whether a trace or a late start ties the window to certain times.
  [[nodiscard]] bool has_timetable() const;
};

/// The length of a window that replays a trace so many times at this rate. It ends before the next
/// arrival. Throws input_error if that is longer than a window may be.
nanoseconds time_to_replay(const trace_facts& trace, double rate, double times = 1);

/// The name of a plain run's tenant.
constexpr std::string_view only_tenant = "main";

model::scenario single_tenant(const model::settings& settings);

/// One tenant with the whole device to itself.
model::scenario alone_of(const model::scenario& scenario, std::size_t tenant);

/// One of its workers with the whole device to itself, and no MPS but the site's.
model::scenario lone_copy_of(const model::scenario& scenario, std::size_t tenant);

}  // namespace cotenant::inline model
