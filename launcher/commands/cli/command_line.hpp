#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launcher/commands/subcommand.hpp"

namespace cotenant::launcher {

struct parsed_command {
  subcommand command;  ///< With its options stored.
  launcher::invocation invocation;
};

/// Options mean the same before the command as after it, where they take precedence. Null if help
/// or the version was asked for, which has then been printed. Throws input_error.
std::optional<parsed_command> parse_command_line(const std::vector<std::string>& arguments);

/// Parses the arguments of a command that has been chosen already. They exclude its name.
std::optional<invocation> parse_arguments(const subcommand& command,
                                          const std::vector<std::string>& arguments);

}  // namespace cotenant::launcher
