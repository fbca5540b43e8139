#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "model/results/probe.hpp"
#include "model/results/trial.hpp"
#include "model/scenario/job.hpp"
#include "model/scenario/variables.hpp"
#include "model/support/error.hpp"
#include "model/support/immovable.hpp"
#include "workloads/query_profile.hpp"
#include "workloads/relief.hpp"
#include "workloads/tuning_rules.hpp"

namespace cotenant::workloads {

struct workload_traits {
  bool is_known = true;  ///< False for the stand-in of one that this version lacks.
  bool verified = true;  ///< Its results are checked.
  /// It works through device/device.hpp, so its worker reports its own device, units and calls.
  bool reports_device_use = true;
  bool slow_to_load = false;  ///< Starting it may take minutes, which no budget is charged for.

  /// Its worker is a supervisor with the driver from its folder, which starts the user's command.
  bool takes_command = false;
  /// That command knows nothing of cotenant. Its driver counts the queries, and decides itself how
  /// long to wait for the last.
  bool unmodified = false;
  bool overlaps_queries = false;  ///< A worker serves an unknown number of queries at once.
  nanoseconds least_timeout = std::chrono::seconds{30};  ///< What `timeout auto` starts from.
  std::optional<nanoseconds> warmup;                     ///< Replaces the default of that setting.
  std::optional<nanoseconds> duration;                   ///< Replaces the default of that setting.
  int warm_up_queries = 1;  ///< Queries before the warm-up, unless that is shorter than `warmup`.
};

/// Why something cannot be done, and what can.
struct obstacle {
  std::string cause;
  std::string allowed;
};

/// Where one worker with a command line of its own is to run.
struct launch_site {
  const model::placement& placement;
  const device_info& device;
  std::size_t visible_devices;
  std::string library_folder;  ///< Holds the client library, and its Python module.
  sharing_mode sharing{};
};

/// What an `auto` is chosen from.
struct choice_basis {
  const device_info& device;
  std::function<device_probe()> ceilings;
  /// The QPS of a short closed loop of the tenant alone, with these changes. Null if they are
  /// refused, or if it fails.
  std::function<std::optional<double>(const setting_changes&)> pilot;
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
  /// Workloads that do the same work in different ways give it the same name.
  [[nodiscard]] virtual std::string_view work_name() const { return {}; }
  [[nodiscard]] virtual workload_traits traits() const { return {}; }
  /// Its own settings. They apply to no workload that does not list them.
  [[nodiscard]] virtual std::vector<setting_spec> own_settings() const { return {}; }
  /// Whether one of its own settings selects it, unless `workload` names another that takes a
  /// command.
  [[nodiscard]] virtual bool is_implied(const tenant_settings& /*settings*/) const { return false; }

  // What it refuses.

  /// Throws input_error if one tenant's settings contradict each other, or its neighbours'.
  virtual void check(const model::scenario& /*scenario*/, std::size_t /*tenant*/) const {}
  /// Throws input_error if its queries cannot be held to the targets in these settings.
  virtual void check_target(const tenant_settings& /*settings*/) const {}

  /// Throws input_error if these workers, one or more of them its own, cannot share this device.
  virtual void check_on_device(const model::scenario& /*scenario*/,
                               std::span<placement* const> /*workers*/,
                               const device_info& /*device*/) const {}
  [[nodiscard]] virtual std::optional<obstacle> obstacle_to_masks(
      const model::settings& /*settings*/, const device_info& /*device*/) const {
    return std::nullopt;
  }
  /// Why its operations cannot be timed with events, which is how it is traced without the
  /// observer.
  [[nodiscard]] virtual std::optional<std::string> obstacle_to_tracing(
      const model::settings& /*settings*/) const {
    return std::nullopt;
  }

  // What it asks of the machine, and what to do about that.

  [[nodiscard]] virtual workloads::footprint footprint(const model::settings& /*settings*/) const {
    return {};
  }
  [[nodiscard]] virtual std::optional<query_demand> demand(
      const model::settings& /*settings*/) const {
    return std::nullopt;
  }
  [[nodiscard]] virtual std::optional<issue_pattern> pattern(
      const model::settings& /*settings*/) const {
    return std::nullopt;
  }
  /// Null unless its workers complete each query together.
  [[nodiscard]] virtual std::optional<group_profile> group(
      const model::settings& /*settings*/) const {
    return std::nullopt;
  }
  /// If one worker can do the work of the whole group: the changes that keep it the same work.
  [[nodiscard]] virtual std::optional<setting_changes> unsplit(
      const model::settings& /*settings*/) const {
    return std::nullopt;
  }
  [[nodiscard]] virtual relief relieve(bottleneck /*limit*/,
                                       const model::settings& /*settings*/) const {
    return {};
  }
  /// The bytes that `size` comes to, for a workload that has it.
  [[nodiscard]] virtual double vector_bytes(const model::settings& /*settings*/) const { return 0; }
  /// What one query is, if that needs saying: "a run of the program".
  [[nodiscard]] virtual std::string_view query_meaning(const tenant_settings& /*settings*/) const {
    return {};
  }
  /// Null unless its workers report a score of their own.
  [[nodiscard]] virtual std::optional<score_direction> better_score(
      const tenant_settings& /*settings*/) const {
    return std::nullopt;
  }
  /// Sentences about what a worker was given other than as asked.
  [[nodiscard]] virtual std::vector<std::string> cautions(const model::settings& /*settings*/,
                                                          const worker_result& /*worker*/) const {
    return {};
  }
  [[nodiscard]] virtual std::unique_ptr<tuning_rules> tuning() const {
    return std::make_unique<tuning_rules>();
  }

  // Settings left as `auto`, which are chosen by measuring.

  [[nodiscard]] virtual bool has_open_choices(const model::settings& /*settings*/) const {
    return false;
  }
  /// About how many pilots choosing takes.
  [[nodiscard]] virtual int pilots_to_choose(const model::settings& /*settings*/) const {
    return 0;
  }
  /// Throws std::runtime_error if the ceilings that it needs were not measured.
  [[nodiscard]] virtual setting_changes choose(const model::settings& /*settings*/,
                                               const choice_basis& /*basis*/) const {
    return {};
  }
  /// Notes what was chosen, beside the `auto`. Throws input_error if it could not have been.
  virtual void adopt(model::settings& /*settings*/, const setting_changes& /*chosen*/) const {
    throw input_error("settings are chosen for a tenant that did not ask for that");
  }
  /// Replaces each `auto` with what was adopted.
  virtual void settle(tenant_settings& /*settings*/) const {}

  // How it is started.

  /// The user's program with its arguments, as its first worker runs it. Empty if there is none.
  [[nodiscard]] virtual std::vector<std::string> command_line(
      const model::settings& /*settings*/) const {
    return {};
  }
  /// Whether what it measures runs out of cotenant's reach, perhaps on another machine.
  [[nodiscard]] virtual bool is_external(const tenant_settings& /*settings*/) const {
    return false;
  }
  /// Whether the window stays open until each of its workers has finished what it counts.
  [[nodiscard]] virtual bool holds_window_open(const tenant_settings& /*settings*/) const {
    return false;
  }
  /// Whether its queries are the kernel launches that the observer counts.
  [[nodiscard]] virtual bool counts_launches(const tenant_settings& /*settings*/) const {
    return false;
  }
  /// Checks the files that its own settings name, and gives their checksums by setting. Throws
  /// input_error.
  [[nodiscard]] virtual std::map<std::string, std::string> check_files(
      const tenant_settings& /*settings*/) const {
    return {};
  }
  /// What its settings conceal, as its driver takes it. Where other settings repeat a secret, they
  /// get a placeholder instead. Throws input_error if they hold only the concealed form.
  [[nodiscard]] virtual std::string take_secrets(tenant_settings& /*settings*/) const { return {}; }
  /// How much one start may serve. Null if starting is cheap, so that it goes by its neighbours.
  [[nodiscard]] virtual std::optional<reuse_mode> reuse(const tenant_settings& /*settings*/) const {
    return std::nullopt;
  }
  /// Whether the CPUs that each worker gets at its start depend on how many workers there are.
  [[nodiscard]] virtual bool divides_the_host(const tenant_settings& /*settings*/) const {
    return false;
  }
  /// Adds what that program needs. Throws input_error if it cannot be led to its place.
  virtual void adjust_environment(environment& /*variables*/, const model::settings& /*settings*/,
                                  const launch_site& /*site*/) const {}
};

/// Every workload. The build writes this function from the list in workloads/CMakeLists.txt.
std::vector<std::unique_ptr<workload_spec>> make_listed_specs();

}  // namespace cotenant::workloads
