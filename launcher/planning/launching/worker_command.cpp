#include <fmt/format.h>

#include "launcher/planning/launching/launching.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {

namespace {

command supervisor_for(const workloads::workload_spec& workload) {
  const std::string name = fmt::format("cotenant-{}-supervisor", workload.name());
  return helper_command(name, fmt::format("workload: {} is missing from the libexec folder; "
                                          "docs/install.md says what it takes to build it",
                                          name));
}

}  // namespace

command helper_command(const std::string& name, const std::string& if_missing) {
  const auto program = find_helper(name);
  require(program.has_value(), if_missing);
  return {.arguments = {program.value_or("")}, .variables = inherited_environment()};
}

command built_in_worker(backend_kind backend, worker_role role) {
  command worker =
      helper_command(fmt::format("cotenant-worker-{}", name_of(backend)),
                     backend == backend_kind::host
                         ? "its worker is missing from the libexec folder"
                         : "this back end was not built, because its toolkit was not found; "
                           "install that and build again");
  worker.arguments.emplace_back(name_of(role));
  return worker;
}

command worker_command(const model::settings& settings, worker_role role,
                       const model::placement& placement, const device_info& device,
                       std::size_t visible_devices) {
  const workloads::workload_spec& workload = workloads::workload_of(settings);
  const bool supervised = workload.program() != nullptr;
  command worker = supervised ? supervisor_for(workload) : built_in_worker(settings.backend, role);
  for (const auto& [name, value] : variables_for(settings, device, worker.variables)) {
    worker.variables[name] = value;
  }
  // The worker must not join an MPS daemon that happens to run. Older drivers would not report it.
  if (!settings.under_mps()) {
    worker.variables[mps_pipe_variable] = no_mps_daemon;
  }
  inject_observer(worker.variables, settings, supervised ? placement.units : unit_set{});
  if (supervised) {
    workload.program()->adjust_environment(worker.variables, {.placement = placement,
                                                              .device = device,
                                                              .visible_devices = visible_devices,
                                                              .library_folder = library_folder(),
                                                              .sharing = settings.sharing});
  }
  return worker;
}

void check_program(const model::settings& settings) {
  const workloads::program_setup* const setup = workloads::workload_of(settings).program();
  const auto words = setup != nullptr ? setup->command_line(settings) : std::vector<std::string>{};
  if (words.empty()) {
    return;
  }
  environment searched = variables_of(settings.env);  // which may have a PATH of its own
  searched.merge(inherited_environment());
  require(find_program(words.front(), searched).has_value(),
          fmt::format("command: {} is not a program that can be run, here or on the PATH; it never "
                      "passes through a shell, so give each argument apart",
                      in_quotes(words.front())));
}

}  // namespace cotenant::launcher
