#pragma once

#include <functional>
#include <string>
#include <vector>

#include "launcher/commands/cli/option_spec.hpp"
#include "launcher/endings.hpp"

namespace cotenant::launcher {

/// What a command line holds beside its options.
struct invocation {
  std::vector<std::string> words;  ///< All of it as typed, for the results' header.
  std::vector<std::string> operands;
  std::vector<std::string> program;  ///< The words after `--`.
};

/// One of the launcher's commands. Its options store their values in an object that `run` owns.
struct subcommand {
  std::string name;
  std::string help;
  std::string operands;  ///< What its operands are called. Empty if it takes none.
  std::string operands_help;
  bool needs_operands = false;
  bool takes_program = false;  ///< A program may follow `--`.
  option_list options;
  /// Returns the exit status. Throws input_error for bad input.
  std::function<int(const invocation&)> run;
};

/// Every command. The first is the default.
std::vector<subcommand> make_commands();

/// The names of the commands whose help lists an option.
std::vector<std::string> commands_taking(const std::string& option);

// Each is defined in the file of its name.
subcommand run_command();
subcommand compare_command();
subcommand study_command();
subcommand tune_command();
subcommand profile_command();
subcommand predict_command();
subcommand place_command();
subcommand export_command();
subcommand watch_command();
subcommand report_command();
subcommand probe_command();
subcommand devices_command();
subcommand selftest_command();
subcommand settings_command();

}  // namespace cotenant::launcher
