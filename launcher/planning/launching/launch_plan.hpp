#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "ipc/contract.hpp"
#include "launcher/system/child_process.hpp"
#include "model/scenario/device_info.hpp"
#include "model/scenario/job.hpp"
#include "workloads/workload_traits.hpp"

namespace cotenant::launcher {

struct planned_tenant : workloads::workload_traits {
  std::string name;
  model::settings settings;
  ipc::contract contract;
  bool is_observed = false;
  std::optional<std::string> obstacle_to_observer;  ///< Null if it can be put into the workers.
  std::string secrets;                              ///< As JSON, for its supervisors.
};

struct planned_worker : model::placement {
  device_info device_used;
  command program;  ///< Supervision adds what exists only at the start: the segment, a port, MPS.
};

/// A scenario, resolved into all that is needed to start and watch its workers. Supervision only
/// reads it, and knows nothing of workloads or of the settings' declarations.
///
///     scenario --admit--> scenario --place--> job --plan--> launch_plan --> supervision
struct launch_plan {
  model::job job;
  worker_role role{};
  std::vector<planned_tenant> tenants;
  std::vector<planned_worker> workers;
  std::string job_text;  ///< For the segment: the job, and each tenant's contract.
  nanoseconds hang_timeout{};
  std::vector<device_info> private_mps_devices;  ///< Empty without a daemon of its own.

  [[nodiscard]] const scenario_settings& common() const { return job.scenario.common; }
  [[nodiscard]] const planned_tenant& tenant_of(std::size_t worker) const {
    return tenants.at(static_cast<std::size_t>(workers.at(worker).tenant));
  }
  /// Whether any tenant has this trait.
  [[nodiscard]] bool any(bool workloads::workload_traits::* trait) const {
    return std::ranges::any_of(tenants, trait);
  }
};

}  // namespace cotenant::launcher
