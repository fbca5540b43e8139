#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>

#include "launcher/planning/tenant_inputs.hpp"
#include "launcher/supervision/inventory.hpp"
#include "launcher/supervision/mps/control_program.hpp"
#include "launcher/supervision/mps/private_daemon.hpp"
#include "launcher/supervision/worker_processes.hpp"
#include "model/results/results.hpp"

namespace cotenant::launcher {

/// This machine, set up to run workers. While it lives, Ctrl-C, SIGTERM and SIGHUP arrive as
/// `interrupted` from whatever is waiting for workers.
class worker_launcher {
 public:
  worker_launcher();

  [[nodiscard]] inventory& devices() { return devices_; }
  [[nodiscard]] tenant_inputs& inputs() { return inputs_; }
  [[nodiscard]] const device_info& device_of(const model::job& job, std::size_t worker);

  /// From now on admits what another machine could run, as far as its devices and memory tell.
  /// Nothing may be started afterwards.
  void plan_for(const machine_info& machine);

  /// Settles `auto`, and throws input_error unless this machine can run the scenario.
  void admit(model::scenario& scenario);

  /// For an admitted scenario.
  [[nodiscard]] model::job job_for(const model::scenario& scenario, std::uint64_t seed);

  /// Starts the job's workers in a role. With `held`, their observers stop them as they initialise
  /// CUDA, until they are released.
  [[nodiscard]] std::unique_ptr<worker_processes> start(const model::job& job, worker_role role,
                                                        const std::string& log_heading = "",
                                                        bool held = false);
  /// Ends workers whose trial has failed. After a client's unclean end an MPS server cannot be
  /// trusted.
  void discard(std::unique_ptr<worker_processes>& workers);

  /// Starts the job's workers in a role, lets `conduct` lead them through it, and stops them.
  void run(const model::job& job, worker_role role,
           const std::function<void(worker_processes&)>& conduct);

  /// The daemon that this job's workers use. Throws input_error if it cannot be asked.
  [[nodiscard]] mps_control mps_daemon_of(const model::job& job);

  /// What the private MPS daemon says of a failure, and what that probably means. Empty without
  /// one.
  [[nodiscard]] std::string mps_account_of(const model::job& job, const std::string& failure) const;

  /// Sleeps, unless it is interrupted.
  void pause(nanoseconds time) const;

  /// Where users' programs' output is appended.
  void log_to(std::string path) { log_path_ = std::move(path); }

 private:
  [[nodiscard]] std::vector<placement> place(const model::scenario& scenario);
  void set_up_mps(const model::scenario& scenario);
  void start_mps_server(const private_mps_daemon& daemon) const;
  void start_processes(const model::job& job, worker_role role, worker_processes& workers);
  [[nodiscard]] command command_for(const model::job& job, std::size_t worker, worker_role role);

  ipc::signal_inbox signals_;
  inventory devices_;
  tenant_inputs inputs_;
  std::optional<std::int64_t> host_memory_bytes_;
  std::optional<private_mps_daemon> mps_;
  std::set<int> mps_devices_;
  std::string log_path_;
  bool log_announced_ = false;
};

}  // namespace cotenant::launcher
