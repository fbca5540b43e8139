#include "launcher/supervision/worker_launcher.hpp"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "launcher/endings.hpp"
#include "launcher/planning/placement.hpp"
#include "launcher/supervision/job_text.hpp"
#include "launcher/supervision/measurement.hpp"
#include "launcher/supervision/mps/control_program.hpp"
#include "launcher/supervision/mps/failures.hpp"
#include "launcher/supervision/programs/program_supervisor.hpp"
#include "launcher/supervision/time_estimates.hpp"
#include "launcher/supervision/window_run.hpp"
#include "launcher/supervision/worker_command.hpp"
#include "launcher/system/host_machine.hpp"
#include "launcher/system/messages.hpp"
#include "launcher/system/ports.hpp"
#include "model/scenario/variables.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/program_driver.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {

worker_launcher::worker_launcher()
    : signals_{SIGINT, SIGTERM, SIGHUP, SIGTSTP, SIGCHLD},
      devices_(signals_),
      host_memory_bytes_(available_memory()) {}

const device_info& worker_launcher::device_of(const model::job& job, std::size_t worker) {
  return devices_.device(job.settings_of(worker).backend, job.workers.at(worker).device);
}

std::vector<placement> worker_launcher::place(const model::scenario& scenario) {
  const auto device = [&](backend_kind backend, int index) -> const device_info& {
    return devices_.device(backend, index);
  };
  return place_workers(scenario, {.device = device,
                                  .host_memory_bytes = host_memory_bytes_,
                                  .variables = devices_.site_variables(scenario)});
}

void worker_launcher::plan_for(const machine_info& machine) {
  devices_.assume(machine.devices);
  host_memory_bytes_ =
      machine.memory_bytes > 0 ? std::optional{machine.memory_bytes} : std::nullopt;
}

void worker_launcher::admit(model::scenario& scenario) {
  workloads::check_consistency(scenario);
  for (tenant& each : scenario.tenants) {
    each.settings.backend = devices_.resolve(each.settings.backend);
  }
  const model::job job{.scenario = scenario, .workers = place(scenario)};
  if (devices_.are_assumed()) {
    return;
  }
  for (std::size_t worker = 0; worker < job.workers.size(); ++worker) {
    if (job.workers[worker].rank == 0) {
      static_cast<void>(command_for(job, worker, worker_role::measure));
    }
  }
  if (scenario.common.sharing == sharing_mode::mps) {
    static_cast<void>(mps_control{inherited_environment()});
  }
}

model::job worker_launcher::job_for(const model::scenario& scenario, std::uint64_t seed) {
  model::job job{.scenario = scenario, .workers = place(scenario), .seed = seed};
  for (const tenant& each : scenario.tenants) {
    job.trace_images.push_back(inputs_.trace_image_of(each.settings));
  }
  return job;
}

void worker_launcher::pause(nanoseconds time) const {
  again_after_suspension([&] { throw_for(signals_.take(time)); });
}

/// The server starts with its first client, and a job must not be charged that time.
void worker_launcher::start_mps_server(const private_mps_daemon& daemon) const {
  command client = built_in_worker(backend_kind::cuda, worker_role::describe);
  daemon.admit(client.variables);
  worker_processes first{
      "",
      1,
      {.signals = signals_, .hang_timeout = std::chrono::minutes{2}, .report_bytes = 1 << 20}};
  first.start(std::move(client), {0});
  first.await_exit();
}

void worker_launcher::set_up_mps(const model::scenario& scenario) {
  const std::set<int> used = private_mps_devices(scenario);
  if (std::exchange(mps_devices_, used) != used) {
    mps_.reset();  // its idle server would be one more context on the device
  }
  if (!used.empty() && !mps_) {
    const auto supervisor = find_helper("cotenant-mps-supervisor");
    if (!supervisor) {
      throw trial_failure("cotenant-mps-supervisor is missing from the libexec folder");
    }
    std::vector<device_info> devices;
    std::ranges::transform(used, std::back_inserter(devices),
                           [&](int index) { return devices_.device(backend_kind::cuda, index); });
    mps_.emplace(*supervisor, inherited_environment(), devices);
    if (workloads::any_workload(scenario, &workloads::workload_traits::unmodified)) {
      start_mps_server(*mps_);
    }
  }
}

command worker_launcher::command_for(const model::job& job, std::size_t worker, worker_role role) {
  const model::settings& settings = job.settings_of(worker);
  command program = worker_command(settings, role, job.workers[worker], device_of(job, worker),
                                   devices_.status_of(settings.backend).devices.size());
  if (mps_) {
    mps_->admit(program.variables);
  }
  return program;
}

mps_control worker_launcher::mps_daemon_of(const model::job& job) {
  return mps_control{command_for(job, 0, worker_role::measure).variables};
}

void worker_launcher::start_processes(const model::job& job, worker_role role,
                                      worker_processes& workers) {
  const std::vector<int> ports =
      free_ports(has_supervised_workers(job.scenario) ? job.workers.size() : 0);
  bool follows_a_turn = false;
  for (std::size_t worker = 0; worker < job.workers.size(); ++worker) {
    const tenant& owner =
        job.scenario.tenants[static_cast<std::size_t>(job.workers[worker].tenant)];
    command program = command_for(job, worker, role);
    if (workloads::workload_of(owner.settings).traits().takes_command) {
      program.variables[workloads::port_variable] = std::to_string(ports[worker]);
      program.variables[secrets_variable] = inputs_.secrets_of(owner);
    }
    const bool in_turn = owner.settings.start == start_order::in_turn;
    if (std::exchange(follows_a_turn, in_turn) || in_turn) {
      workers.await(ipc::phase::ready);
    }
    workers.start(std::move(program), {worker});
  }
}

std::unique_ptr<worker_processes> worker_launcher::start(const model::job& job, worker_role role,
                                                         const std::string& log_heading,
                                                         bool held) {
  const scenario_settings& common = job.scenario.common;
  const bool supervised = has_supervised_workers(job.scenario);
  if (supervised && !log_path_.empty() && !std::exchange(log_announced_, true)) {
    print_message("The programs' output goes to " + log_path_);
  }
  set_up_mps(job.scenario);
  supervision_rules rules{.signals = signals_,
                          .hang_timeout = hang_timeout_for(job.scenario),
                          .supervised = supervised,
                          .log_path = supervised ? log_path_ : ""};
  if (role == worker_role::trace) {
    rules.report_bytes = 1 << 20;
  } else if (workloads::any_workload(job.scenario, &workloads::workload_traits::unmodified)) {
    rules.report_bytes = 256 << 10;  // a server's report has two histograms
  }
  if (common.under_mps()) {
    rules.before_killing = [this, job](int pid) {
      static_cast<void>(mps_daemon_of(job).terminate_clients_under(pid));
    };
  }
  auto workers =
      std::make_unique<worker_processes>(job_text(job), job.workers.size(), std::move(rules));
  try {
    workers->head_log(log_heading);
    if (held) {
      workers->controls().ask_observers(ipc::observer_order::hold);
    }
    if (common.sharing == sharing_mode::threads) {
      workers->start(command_for(job, 0, role), all_slots(job));
    } else {
      start_processes(job, role, *workers);
    }
  } catch (const std::runtime_error&) {
    discard(workers);
    throw;
  }
  return workers;
}

std::string worker_launcher::mps_account_of(const model::job& job,
                                            const std::string& failure) const {
  return mps_ ? explain_mps_failure(job.scenario, inherited_environment(), failure,
                                    mps_->server_log())
              : "";
}

void worker_launcher::discard(std::unique_ptr<worker_processes>& workers) {
  workers.reset();
  mps_.reset();
}

void worker_launcher::run(const model::job& job, worker_role role,
                          const std::function<void(worker_processes&)>& conduct) {
  again_after_suspension([&] {
    auto workers = start(job, role);
    try {
      conduct(*workers);
    } catch (const std::runtime_error&) {
      discard(workers);
      throw;
    }
  });
}

}  // namespace cotenant::launcher
