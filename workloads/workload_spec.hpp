#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/results/caution.hpp"
#include "model/results/figure.hpp"
#include "model/results/trial.hpp"
#include "model/scenario/job.hpp"
#include "model/support/error.hpp"
#include "model/support/immovable.hpp"
#include "workloads/auto_chooser.hpp"
#include "workloads/program_setup.hpp"
#include "workloads/query_profile.hpp"
#include "workloads/relief.hpp"
#include "workloads/tuning_rules.hpp"
#include "workloads/workload_traits.hpp"

namespace cotenant::workloads {

/// Why something cannot be done, and what can.
struct obstacle {
  std::string cause;
  std::string allowed;
};

/// All that the launcher and the analysis know of a workload. It holds no GPU code. Only `name` and
/// `summary` are required; the defaults describe a workload of which nothing more is known.
///
///     class fill_spec final : public workload_spec {
///       std::string_view name() const override { return "fill"; }
///       std::string_view summary() const override { return "fills a buffer"; }
///     };
///     std::unique_ptr<workload_spec> fill::make_spec() { return std::make_unique<fill_spec>(); }
class workload_spec : public immovable {
 public:
  [[nodiscard]] virtual std::string_view name() const = 0;
  /// A phrase for `--help`.
  [[nodiscard]] virtual std::string_view summary() const = 0;
  /// Its own settings. They apply to no workload that does not list them.
  [[nodiscard]] virtual std::vector<setting_spec> own_settings() const { return {}; }
  /// Its own figures, which tenants of other workloads lack.
  [[nodiscard]] virtual std::vector<trial_figure> own_figures() const { return {}; }
  /// Whether one of its own settings selects it, unless `workload` names another that takes a
  /// command.
  [[nodiscard]] virtual bool is_implied(const tenant_settings& /*settings*/) const { return false; }

  // What it is like.
  [[nodiscard]] virtual workload_traits traits(const tenant_settings& /*settings*/) const {
    return {};
  }
  [[nodiscard]] virtual query_profile query(const model::settings& /*settings*/) const {
    return {};
  }

  // What it refuses.
  /// Throws input_error if one tenant's settings contradict each other, or its neighbours'.
  virtual void check(const model::scenario& /*scenario*/, std::size_t /*tenant*/) const {}
  /// Throws input_error if these workers, one or more of them its own, cannot share this device.
  virtual void check_on_device(const model::scenario& /*scenario*/,
                               std::span<placement* const> /*workers*/,
                               const device_info& /*device*/) const {}
  [[nodiscard]] virtual std::optional<obstacle> obstacle_to_masks(
      const model::settings& /*settings*/, const device_info& /*device*/) const {
    return std::nullopt;
  }

  // What it advises.
  [[nodiscard]] virtual relief relieve(bottleneck /*limit*/,
                                       const model::settings& /*settings*/) const {
    return {};
  }
  /// What a worker was given other than as asked.
  [[nodiscard]] virtual std::vector<caution> cautions(const model::settings& /*settings*/,
                                                      const worker_result& /*worker*/) const {
    return {};
  }

  // Its further roles, each for one caller.
  [[nodiscard]] virtual std::unique_ptr<tuning_rules> tuning() const {
    return std::make_unique<tuning_rules>();
  }
  /// Null unless it has settings that may be left as `auto`.
  [[nodiscard]] virtual const auto_chooser* chooser() const { return nullptr; }
  /// Null unless it runs a user's command.
  [[nodiscard]] virtual const program_setup* program() const { return nullptr; }
};

/// Every workload. The build writes this function from the list in workloads/CMakeLists.txt.
std::vector<std::unique_ptr<workload_spec>> make_listed_specs();

}  // namespace cotenant::workloads
