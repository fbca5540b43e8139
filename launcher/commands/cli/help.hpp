#pragma once

// The texts of `--help`, and the documents that the build writes from the table of commands.

#include <string>
#include <vector>

#include "launcher/commands/cli/option_spec.hpp"

namespace cotenant::launcher {

/// How a command is introduced.
struct command_guide {
  std::string command;
  std::string aim;  ///< What people come to do. Empty if it is that of the command before.
  std::string summary;
  std::vector<std::string> main_settings;
  std::vector<std::string> examples;  ///< The words after the command's name.
};

/// One for each command, in the order of the overview.
const std::vector<command_guide>& command_guides();
const command_guide& guide_of(const std::string& command);

/// The help of `launcher` itself, which fits a screen of 24 lines.
std::string overview_help();

/// Empty if the command has none.
std::string main_settings_help(const command_guide& guide);

constexpr const char* purpose = "what happens when several processes share one GPU, and why";
constexpr const char* exit_statuses =
    "0 done, 1 a trial failed, 2 bad input, 3 a target was missed, 4 undecided, 128+N signal N.";

/// For `--help`: the workloads, and the names of the settings among these options, by workload.
/// Empty if there are none.
std::string settings_help(const option_list& options);

/// In roff.
std::string manual_page();
std::string bash_completion();

}  // namespace cotenant::launcher
