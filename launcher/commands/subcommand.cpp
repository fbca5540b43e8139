#include "launcher/commands/subcommand.hpp"

#include <algorithm>

namespace cotenant::launcher {

std::vector<subcommand> make_commands() {
  return {run_command(),      compare_command(), study_command(), tune_command(),
          profile_command(),  predict_command(), place_command(), export_command(),
          watch_command(),    report_command(),  probe_command(), devices_command(),
          selftest_command(), settings_command()};
}

std::vector<std::string> commands_taking(const std::string& option) {
  std::vector<std::string> takers;
  for (const subcommand& each : make_commands()) {
    const auto found = std::ranges::find(each.options, option, &option_spec::name);
    if (found != each.options.end() && !found->help.empty()) {
      takers.push_back(each.name);
    }
  }
  return takers;
}

}  // namespace cotenant::launcher
