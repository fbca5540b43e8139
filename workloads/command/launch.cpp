#include "workloads/command/launch.hpp"

#include <string>

#include "ipc/system/affinity.hpp"
#include "workloads/command/cpu_assignment.hpp"
#include "workloads/command/program_settings.hpp"

namespace cotenant::workloads::command {

program_launch launch_of(const driver_site& site, const placeholder_lookup& others) {
  const auto& own = site.settings.own<program_settings>();
  const model::placement& placement = site.job.workers[site.worker];
  const placeholder_lookup values =
      placeholders_of(site.settings, placement.rank, site.variables.at(port_variable), others);
  program_launch launch{
      .variables = site.variables,
      .folder = filled_in(own.folder.value_or(""), values),
      .cpus = site.settings.backend == backend_kind::host && !placement.units.empty()
                  ? ipc::cpus_for(placement.units, ipc::allowed_cpus())
                  : assigned_cpus(site.job.scenario, static_cast<std::size_t>(placement.tenant),
                                  placement.rank, ipc::allowed_cpus()),
      .needs_prompt_lines = own.ready.has_value()};
  for (const std::string& word : own.command) {
    launch.arguments.push_back(filled_in(word, values));
  }
  for (const auto& given : variables_of(site.settings.env)) {
    launch.variables[given.first] = filled_in(launch.variables[given.first], values);
  }
  return launch;
}

void place_program(environment& variables, const launch_site& site) {
  const auto& [placement, device, visible_devices, library_folder, sharing] = site;
  std::string& modules = variables["PYTHONPATH"];
  modules = library_folder + "/python" + (modules.empty() ? "" : ":" + modules);
  variables.emplace("PYTHONUNBUFFERED", "1");  // or the log would lack a crash's last words
  variables["COTENANT_RANK"] = std::to_string(placement.rank);

  const auto [visibility, number] = visibility_of(device, variables);
  if (visible_devices > 1) {
    // A private MPS daemon has applied the inherited list already.
    variables[visibility] = sharing == sharing_mode::mps && device.backend == backend_kind::cuda
                                ? std::to_string(placement.visible_as)
                                : number;
  }
  if (device.backend != backend_kind::hip || placement.units.empty()) {
    return;
  }
  // The runtime drops a mask that it cannot parse, in silence.
  if (number.find_first_not_of("0123456789") != std::string::npos) {
    throw input_error("cus: to mask a program, HIP_VISIBLE_DEVICES must list devices by number");
  }
  variables[hip_mask_variable] = hip_mask_for(placement.units, device, number, variables);
}

}  // namespace cotenant::workloads::command
