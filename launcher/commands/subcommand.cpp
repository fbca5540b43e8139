#include "launcher/commands/subcommand.hpp"

#include <algorithm>

namespace cotenant::launcher {

std::vector<std::unique_ptr<subcommand>> make_commands() {
  std::vector<std::unique_ptr<subcommand>> commands;
  for (const auto make : {make_run_command, make_compare_command, make_study_command,
                          make_tune_command, make_report_command, make_probe_command,
                          make_devices_command, make_selftest_command, make_settings_command}) {
    commands.push_back(make());
  }
  return commands;
}

std::vector<std::string> commands_taking(const std::string& option) {
  std::vector<std::string> takers;
  for (const auto& each : make_commands()) {
    if (std::ranges::any_of(each->options(), [&](const option_spec& spec) {
          return spec.name == option && !spec.help.empty();
        })) {
      takers.push_back(each->summary().name);
    }
  }
  return takers;
}

}  // namespace cotenant::launcher
