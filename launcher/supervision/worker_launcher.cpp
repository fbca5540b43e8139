#include "launcher/supervision/worker_launcher.hpp"

#include <utility>
#include <vector>

#include "analysis/lists.hpp"
#include "launcher/endings.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "launcher/supervision/window_run.hpp"
#include "launcher/system/messages.hpp"
#include "launcher/system/ports.hpp"
#include "workloads/program_driver.hpp"

namespace cotenant::launcher {

worker_launcher::worker_launcher()
    : signals_{SIGINT, SIGTERM, SIGHUP, SIGTSTP, SIGCHLD}, devices_(signals_), planner_(devices_) {}

void worker_launcher::pause(nanoseconds time) const {
  again_after_suspension([&] { throw_for(signals_.take(time)); });
}

void worker_launcher::set_up_mps(const launch_plan& plan) {
  const std::vector<int> used = analysis::mapped(plan.private_mps_devices, &device_info::index);
  if (std::exchange(mps_devices_, used) != used) {
    mps_.reset();  // its idle server would be one more context on the device
  }
  if (!used.empty() && !mps_) {
    const auto supervisor = find_helper("cotenant-mps-supervisor");
    if (!supervisor) {
      throw trial_failure("cotenant-mps-supervisor is missing from the libexec folder");
    }
    mps_.emplace(*supervisor, inherited_environment(), plan.private_mps_devices);
    if (plan.any(&workloads::workload_traits::unmodified)) {
      // The server starts with its first client, and a job must not be charged that time.
      command client = built_in_worker(backend_kind::cuda, worker_role::describe);
      mps_->admit(client.variables);
      worker_processes first{"", 1, describing_rules(signals_)};
      first.start(std::move(client), {0});
      first.await_exit();
    }
  }
}

command worker_launcher::command_for(const planned_worker& worker) const {
  command program = worker.program;
  if (mps_) {
    mps_->admit(program.variables);
  }
  return program;
}

mps_control worker_launcher::mps_daemon_of(const launch_plan& plan) const {
  return mps_control{command_for(plan.workers.front()).variables};
}

void worker_launcher::start_processes(const launch_plan& plan, worker_processes& workers) {
  const std::vector<int> ports =
      free_ports(plan.any(&workloads::workload_traits::takes_command) ? plan.workers.size() : 0);
  bool follows_a_turn = false;
  for (std::size_t worker = 0; worker < plan.workers.size(); ++worker) {
    command program = command_for(plan.workers[worker]);
    if (plan.tenant_of(worker).takes_command) {
      program.variables[workloads::port_variable] = std::to_string(ports[worker]);
      program.variables[secrets_variable] = plan.tenant_of(worker).secrets;
    }
    const bool in_turn = plan.tenant_of(worker).settings.start == start_order::in_turn;
    if (std::exchange(follows_a_turn, in_turn) || in_turn) {
      workers.await(ipc::phase::ready);
    }
    workers.start(std::move(program), {worker});
  }
}

std::unique_ptr<worker_processes> worker_launcher::start(const launch_plan& plan,
                                                         const std::string& log_heading,
                                                         bool held) {
  const bool supervised = plan.any(&workloads::workload_traits::takes_command);
  if (supervised && !log_path_.empty() && !std::exchange(log_announced_, true)) {
    print_message("The programs' output goes to " + log_path_);
  }
  set_up_mps(plan);
  supervision_rules rules{.signals = signals_,
                          .hang_timeout = plan.hang_timeout,
                          .supervised = supervised,
                          .log_path = supervised ? log_path_ : ""};
  if (plan.role == worker_role::timeline) {
    rules.report_bytes = 1 << 20;
  } else if (plan.any(&workloads::workload_traits::unmodified)) {
    rules.report_bytes = 256 << 10;  // a server's report has two histograms
  }
  if (plan.common().under_mps()) {
    rules.before_killing = [variables = command_for(plan.workers.front()).variables](int pid) {
      static_cast<void>(mps_control{variables}.terminate_clients_under(pid));
    };
  }
  auto workers =
      std::make_unique<worker_processes>(plan.job_text, plan.workers.size(), std::move(rules));
  try {
    workers->head_log(log_heading);
    if (held) {
      workers->controls().ask_observers(ipc::observer_order::hold);
    }
    if (plan.common().sharing == sharing_mode::threads) {
      workers->start(command_for(plan.workers.front()), all_slots(plan));
    } else {
      start_processes(plan, *workers);
    }
  } catch (const std::runtime_error&) {
    discard(workers);
    throw;
  }
  return workers;
}

std::string worker_launcher::mps_account_of(const model::scenario& scenario,
                                            const std::string& failure) const {
  return mps_ ? explain_mps_failure(scenario, inherited_environment(), failure, mps_->server_log())
              : "";
}

void worker_launcher::discard(std::unique_ptr<worker_processes>& workers) {
  workers.reset();
  mps_.reset();
}

void worker_launcher::run(const launch_plan& plan,
                          const std::function<void(worker_processes&)>& conduct) {
  again_after_suspension([&] {
    auto workers = start(plan);
    try {
      conduct(*workers);
    } catch (const std::runtime_error&) {
      discard(workers);
      throw;
    }
  });
}

}  // namespace cotenant::launcher
