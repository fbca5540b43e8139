#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "launcher/planning/launching/planner.hpp"
#include "launcher/supervision/inventory.hpp"
#include "launcher/supervision/mps/control_program.hpp"
#include "launcher/supervision/mps/private_daemon.hpp"
#include "launcher/supervision/worker_processes.hpp"

namespace cotenant::launcher {

/// This machine, set up to run workers. While it lives, Ctrl-C, SIGTERM and SIGHUP arrive as
/// `interrupted` from whatever is waiting for workers.
class worker_launcher {
 public:
  worker_launcher();

  [[nodiscard]] inventory& devices() { return devices_; }
  [[nodiscard]] launcher::planner& planner() { return planner_; }

  /// Starts a plan's workers. With `held`, their observers stop them as they initialise
  /// CUDA, until they are released.
  [[nodiscard]] std::unique_ptr<worker_processes> start(const launch_plan& plan,
                                                        const std::string& log_heading = "",
                                                        bool held = false);
  /// Ends workers whose trial has failed. After a client's unclean end an MPS server cannot be
  /// trusted.
  void discard(std::unique_ptr<worker_processes>& workers);

  /// Starts a plan's workers, lets `conduct` lead them through their role, and stops them.
  void run(const launch_plan& plan, const std::function<void(worker_processes&)>& conduct);

  /// The daemon that this plan's workers use. Throws input_error if it cannot be asked.
  [[nodiscard]] mps_control mps_daemon_of(const launch_plan& plan) const;

  /// The private MPS daemon's log of a failure, and its likely cause. Empty without such a daemon.
  [[nodiscard]] std::string mps_account_of(const model::scenario& scenario,
                                           const std::string& failure) const;

  /// Sleeps, unless it is interrupted.
  void pause(nanoseconds time) const;

  /// Where users' programs' output is appended.
  void log_to(std::string path) { log_path_ = std::move(path); }

 private:
  void set_up_mps(const launch_plan& plan);
  void start_processes(const launch_plan& plan, worker_processes& workers);
  [[nodiscard]] command command_for(const planned_worker& worker) const;

  ipc::signal_inbox signals_;
  inventory devices_;
  launcher::planner planner_;
  std::optional<private_mps_daemon> mps_;
  std::vector<int> mps_devices_;
  std::string log_path_;
  bool log_announced_ = false;
};

}  // namespace cotenant::launcher
