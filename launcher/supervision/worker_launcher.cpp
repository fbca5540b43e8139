#include "launcher/supervision/worker_launcher.hpp"

#include <numeric>

#include "launcher/endings.hpp"
#include "launcher/planning/placement.hpp"
#include "launcher/supervision/mps/control_program.hpp"
#include "launcher/supervision/programs/program_command.hpp"
#include "launcher/supervision/time_estimates.hpp"
#include "launcher/system/host_machine.hpp"
#include "model/scenario/variables.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"

namespace cotenant {

rig::rig()
    : signals_{SIGINT, SIGTERM, SIGHUP, SIGCHLD},
      devices_(signals_),
      host_memory_bytes_(available_memory()) {}

const device_info& rig::device_of(const job& order, std::size_t worker) {
  return devices_.device(order.settings_of(worker).backend, order.workers.at(worker).device);
}

std::vector<placement> rig::place(const scenario& whole) {
  const auto device = [&](backend_kind backend, int index) -> const device_info& {
    return devices_.device(backend, index);
  };
  return place_workers(whole, {.device = device, .host_memory_bytes = host_memory_bytes_});
}

void rig::admit(scenario& whole) {
  check_consistency(whole);
  for (tenant& each : whole.tenants) {
    each.values.backend = devices_.resolve(each.values.backend);
  }
  static_cast<void>(place(whole));
  for (const tenant& each : whole.tenants) {
    if (each.values.own_program()) {
      static_cast<void>(program_command(each.values));
    }
  }
  if (whole.common().sharing == sharing_mode::mps) {
    static_cast<void>(mps_control{inherited_environment()});
  }
}

job rig::job_for(const scenario& whole, int repeat) {
  // Workers add their number, so repeats are spaced further apart than there can be workers.
  const auto seed = (static_cast<std::uint64_t>(whole.common().seed) << 32U) +
                    (static_cast<std::uint64_t>(repeat) << 16U);
  return {.whole = whole, .workers = place(whole), .seed = seed};
}

void rig::pause(nanoseconds time) const {
  if (const auto signal = signals_.take(time); signal && signal != SIGCHLD) {
    throw interrupted(*signal);
  }
}

void rig::set_up_mps(sharing_mode sharing) {
  if (sharing != sharing_mode::mps) {
    mps_.reset();  // its idle server would be one more context on the device
  } else if (!mps_) {
    const auto keeper = find_helper("cotenant-mps-keeper");
    if (!keeper) {
      throw trial_failure("cotenant-mps-keeper is missing from the libexec folder");
    }
    mps_.emplace(*keeper, inherited_environment(), devices_.status_of(backend_kind::cuda).devices);
  }
}

command rig::command_for(const job& order, std::size_t worker, worker_role role) {
  const settings& values = order.settings_of(worker);
  const device_info& device = device_of(order, worker);
  command program =
      values.own_program() ? program_command(values) : worker_command(values.backend, role);
  for (const auto& [name, value] : variables_for(values, device)) {
    program.variables[name] = value;
  }
  // A daemon that happens to run would take a program in, unseen; this leads CUDA to none.
  if (values.own_program() && !values.under_mps()) {
    program.variables[mps_pipe_variable] = "/nonexistent";
  }
  if (mps_) {
    mps_->admit(program.variables);
  }
  if (values.own_program()) {
    place_program(program.variables, order.workers[worker], device,
                  devices_.status_of(values.backend).devices.size());
  }
  return program;
}

mps_control rig::mps_daemon_of(const job& order) {
  return mps_control{command_for(order, 0, worker_role::measure).variables};
}

void rig::run(const job& order, worker_role role, const std::function<void(crew&)>& conduct) {
  const settings& common = order.whole.common();
  set_up_mps(common.sharing);
  supervision rules{.signals = signals_,
                    .patience = patience_for(order.whole),
                    .has_programs = order.whole.has_program(),
                    .log_path = order.whole.has_program() ? log_path_ : ""};
  if (role == worker_role::trace) {
    rules.report_bytes = 1 << 20;
  }
  if (common.under_mps()) {
    rules.before_killing = [&](int pid) {
      static_cast<void>(mps_daemon_of(order).terminate_clients_under(pid));
    };
  }
  try {
    crew workers{dump_json(order), order.workers.size(), std::move(rules)};
    if (common.sharing == sharing_mode::threads) {
      std::vector<std::size_t> everyone(order.workers.size());
      std::iota(everyone.begin(), everyone.end(), 0);
      workers.start(command_for(order, 0, role), everyone);
    } else {
      for (std::size_t worker = 0; worker < order.workers.size(); ++worker) {
        workers.start(command_for(order, worker, role), {worker});
      }
    }
    conduct(workers);
  } catch (const std::runtime_error&) {
    mps_.reset();  // after a client's unclean end its server cannot be trusted
    throw;
  }
}

}  // namespace cotenant
