#pragma once

// The workloads and the settings that this build knows.

#include <string>
#include <string_view>
#include <vector>

#include "model/results/results.hpp"
#include "workloads/workload_spec.hpp"

namespace cotenant::workloads {

/// If the settings name none that is listed, a workload of which nothing is known.
const workload_spec& workload_of(const tenant_settings& settings);

inline workload_traits traits_of(const tenant_settings& settings) {
  return workload_of(settings).traits(settings);
}
inline query_profile query_of(const model::settings& settings) {
  return workload_of(settings).query(settings);
}

/// Whether any tenant's workload has this trait.
bool any_workload(const model::scenario& scenario, bool workload_traits::* trait,
                  bool value = true);

/// Output lists these settings first. CSV has them before the figures and all others after, so a
/// new setting moves no column.
inline constexpr auto leading_settings =
    names("procs", "streams", "stream-kind", "priorities", "cus", "cu-mask", "hw-queues", "sharing",
          "mps-percent", "mps-priority", "backend", "devices", "env", "command", "param",
          "workload", "matrix", "size", "slices", "taper", "kernels", "intensity", "order",
          "null-stream-op", "memory", "uploads", "inflight", "refill", "submit", "wait", "rate",
          "arrival", "slo-p99", "duration", "warmup", "repeats", "target-ci", "seed", "timeout");

/// The core settings and every workload's own, in the order in which output lists them.
const std::vector<setting_spec>& setting_table();
std::vector<std::string> setting_names();

/// Every workload's own figures.
std::vector<trial_figure> workload_figures();

/// The settings that the same workloads have.
struct setting_section {
  std::vector<const workload_spec*> workloads;  ///< Empty for those that all have.
  std::vector<const setting_spec*> settings;

  /// "all workloads", or "add and matmul".
  [[nodiscard]] std::string title() const;
};

/// Every setting of the table, once. Those of all workloads come first.
std::vector<setting_section> setting_sections();

/// Null if there is none. Case, and `_` for `-`, do not matter.
const setting_spec* find_setting(std::string_view name);
/// Throws input_error with the nearest name if there is none.
const setting_spec& setting_named(std::string_view name);

const model::settings& default_settings();

/// Whether a setting has the number of the one that it `follows`.
bool is_following(const setting_spec& spec, const model::settings& settings);

/// Calls `change` with each setting that is text for the user's program or its server, and keeps
/// what it makes of it.
void change_program_texts(tenant_settings& settings,
                          const std::function<void(const setting_spec&, setting_text&)>& change);

}  // namespace cotenant::workloads
