#include "launcher/supervision/programs/program_command.hpp"

#include <fmt/format.h>

#include "launcher/system/visibility.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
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

void prepend_path(environment& variables, const std::string& name,
                  const std::filesystem::path& folder) {
  std::string& path = variables[name];
  path = folder.string() + (path.empty() ? "" : ":" + path);
}

}  // namespace

command program_command(const model::settings& settings) {
  const auto supervisor = find_helper("cotenant-program-supervisor");
  if (!supervisor) {
    throw input_error("command: cotenant-program-supervisor is missing from the libexec folder");
  }
  command program{.arguments = {*supervisor}, .variables = inherited_environment()};

  for (const auto& argument : settings.command) {
    program.arguments.push_back(filled_in(argument, variables_of(settings.params)));
  }
  environment searched = variables_of(settings.env);  // which may have a PATH of its own
  searched.insert(program.variables.begin(), program.variables.end());
  const auto found = find_program(program.arguments[1], searched);
  if (!found) {
    throw input_error(
        fmt::format("command: {} is not a program that can be run, here or on the PATH; it never "
                    "passes through a shell, so give each argument apart",
                    in_quotes(program.arguments[1])));
  }
  program.arguments[1] = *found;

  return program;
}

void place_program(environment& variables, const model::placement& placement,
                   const device_info& device, std::size_t visible_devices) {
  prepend_path(variables, "PYTHONPATH", library_folder() / "python");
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

}  // namespace cotenant::launcher
