#include "workloads/command/launch.hpp"

#include <map>

namespace cotenant::workloads::program {
namespace {

/// In one pass, so that a value is never read as a placeholder itself.
std::string filled_in(const std::string& argument,
                      const std::map<std::string, std::string>& params) {
  std::string text;
  for (std::size_t at = 0; at < argument.size(); ++at) {
    const auto close = argument[at] == '{' ? argument.find('}', at) : std::string::npos;
    const auto param = close == std::string::npos
                           ? params.end()
                           : params.find(argument.substr(at + 1, close - at - 1));
    text += param == params.end() ? std::string(1, argument[at]) : param->second;
    at = param == params.end() ? at : close;
  }
  return text;
}

}  // namespace

std::vector<std::string> filled_command(const program_settings& program) {
  std::vector<std::string> words = program.command;
  for (std::string& word : words) {
    word = filled_in(word, variables_of(program.params));
  }
  return words;
}

void place_program(environment& variables, const launch_site& site) {
  const auto& [placement, device, visible_devices, library_folder] = site;
  std::string& modules = variables["PYTHONPATH"];
  modules = library_folder + "/python" + (modules.empty() ? "" : ":" + modules);
  variables.emplace("PYTHONUNBUFFERED", "1");  // or the log would lack a crash's last words
  variables["COTENANT_RANK"] = std::to_string(placement.rank);

  const auto [visibility, number] = visibility_of(device, variables);
  if (visible_devices > 1) {
    variables[visibility] = number;
  }
  if (device.backend != backend_kind::hip || placement.units.empty()) {
    return;
  }
  // The runtime drops a mask that it cannot parse, in silence.
  if (number.find_first_not_of("0123456789") != std::string::npos) {
    throw input_error("cus: to mask a program, HIP_VISIBLE_DEVICES must list devices by number");
  }
  // This variable counts CUs, and on RDNA a unit is two unless that has been turned off.
  const auto paired = variables.find("GPU_ENABLE_WGP_MODE");
  const int per_unit = device.architecture.starts_with("gfx1") &&
                               (paired == variables.end() || paired->second != "0")
                           ? 2
                           : 1;
  unit_set cus;
  for (const int unit : placement.units) {
    cus.merge(unit_range(unit * per_unit, per_unit));
  }
  variables["HSA_CU_MASK"] = number + ':' + unit_set_text(cus);
}

}  // namespace cotenant::workloads::program
