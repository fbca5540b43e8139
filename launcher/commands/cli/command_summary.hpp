#pragma once

#include <string>
#include <vector>

// The command line as plain data, from which the manual page and the completion are written.
namespace cotenant::launcher {

struct flag_summary {
  std::string name;   ///< Without its dashes.
  std::string value;  ///< What it takes, or its default in brackets. Empty if it takes nothing.
  std::string help;
  bool is_setting = false;
};

struct command_summary {
  std::string name;
  std::string help;
  std::vector<std::string> operands;
  std::vector<flag_summary> flags;
};

struct program_summary {
  std::string purpose;
  std::vector<command_summary> commands;
  std::string examples;
  std::string exit_statuses;
};

program_summary summarise_program();

/// In roff.
std::string manual_page(const program_summary& program);

std::string bash_completion(const program_summary& program);

}  // namespace cotenant::launcher
