#include "launcher/supervision/worker_command.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "launcher/supervision/observers/injection.hpp"
#include "launcher/supervision/programs/program_supervisor.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {

namespace {

command supervised(std::vector<std::string> words, const model::settings& settings,
                   const model::placement& placement) {
  const auto supervisor = find_helper("cotenant-program-supervisor");
  require(supervisor.has_value(),
          "command: cotenant-program-supervisor is missing from the libexec folder");
  environment variables = inherited_environment();
  environment searched = variables_of(settings.env);  // which may have a PATH of its own
  searched.insert(variables.begin(), variables.end());
  const auto found = find_program(words.front(), searched);
  if (!found) {
    throw input_error(
        fmt::format("command: {} is not a program that can be run, here or on the PATH; it never "
                    "passes through a shell, so give each argument apart",
                    in_quotes(words.front())));
  }
  words.front() = *found;
  words.insert(words.begin(), supervisor.value_or(""));
  variables[supervised_cpus_variable] =
      settings.backend == backend_kind::host ? unit_set_text(placement.units) : "";
  variables[supervised_mps_variable] = settings.under_mps() ? "1" : "";
  return {.arguments = std::move(words), .variables = std::move(variables)};
}

}  // namespace

command built_in_worker(backend_kind backend, worker_role role) {
  const auto program = find_helper(fmt::format("cotenant-worker-{}", name_of(backend)));
  if (!program) {
    throw input_error(backend == backend_kind::host
                          ? "its worker is missing from the libexec folder"
                          : "this back end was not built, because its toolkit was not found; "
                            "install that and build again");
  }
  return {.arguments = {*program, std::string{name_of(role)}},
          .variables = inherited_environment()};
}

command worker_command(const model::settings& settings, worker_role role,
                       const model::placement& placement, const device_info& device,
                       std::size_t visible_devices) {
  const workloads::workload_spec& workload = workloads::workload_of(settings);
  auto words = workload.command_line(settings);
  const unit_set mask_from_outside = words.empty() ? unit_set{} : placement.units;
  command worker = words.empty() ? built_in_worker(settings.backend, role)
                                 : supervised(std::move(words), settings, placement);
  for (const auto& [name, value] : variables_for(settings, device)) {
    worker.variables[name] = value;
  }
  inject_observer(worker.variables, settings, mask_from_outside);
  workload.adjust_environment(worker.variables, settings,
                              {.placement = placement,
                               .device = device,
                               .visible_devices = visible_devices,
                               .library_folder = library_folder()});
  return worker;
}

bool has_supervised_workers(const model::scenario& scenario) {
  return std::ranges::any_of(scenario.all_settings(), [](const model::settings& each) {
    return !workloads::workload_of(each).command_line(each).empty();
  });
}

}  // namespace cotenant::launcher
