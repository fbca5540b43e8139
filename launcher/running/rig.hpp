#pragma once

#include <functional>
#include <optional>

#include "launcher/mps/private_daemon.hpp"
#include "launcher/running/crew.hpp"
#include "launcher/running/inventory.hpp"

namespace cotenant {

/// This machine, set up to run workers. While it lives, Ctrl-C, SIGTERM and SIGHUP arrive as
/// `interrupted` from whatever is waiting for workers.
class rig {
 public:
  rig();

  [[nodiscard]] inventory& devices() { return devices_; }
  [[nodiscard]] const device_info& device_of(const job& order, std::size_t worker);

  /// Settles `auto`, and throws input_error unless this machine can run the scenario.
  void admit(scenario& whole);

  /// For an admitted scenario.
  [[nodiscard]] job job_for(const scenario& whole, int repeat);

  /// Starts the job's workers in a role, lets `conduct` lead them through it, and stops them.
  void run(const job& order, worker_role role, const std::function<void(crew&)>& conduct);

 private:
  [[nodiscard]] std::vector<placement> place(const scenario& whole);
  void set_up_mps(sharing_mode sharing);
  [[nodiscard]] command command_for(const job& order, std::size_t worker, worker_role role);

  signal_inbox signals_;
  inventory devices_;
  std::optional<std::int64_t> host_memory_bytes_;
  std::optional<private_mps_daemon> mps_;
};

}  // namespace cotenant
