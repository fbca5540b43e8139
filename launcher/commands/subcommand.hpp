#pragma once

#include <memory>
#include <string>
#include <vector>

#include "launcher/commands/cli/option_spec.hpp"
#include "launcher/endings.hpp"
#include "model/support/immovable.hpp"

namespace cotenant::launcher {

struct command_summary {
  std::string name;
  std::string help;
  std::string operands;  ///< What its operands are called. Empty if it takes none.
  std::string operands_help;
  bool needs_operands = false;
  bool takes_program = false;  ///< A program may follow `--`.
};

/// What a command line holds beside its options.
struct invocation {
  std::vector<std::string> words;  ///< All of it as typed, for the results' header.
  std::vector<std::string> operands;
  std::vector<std::string> program;  ///< The words after `--`.
};

/// One of the launcher's commands. Its options store their values in it, and then it is run.
class subcommand : public immovable {
 public:
  [[nodiscard]] virtual command_summary summary() const = 0;
  [[nodiscard]] virtual option_list options() = 0;
  /// Returns the exit status. Throws input_error for bad input.
  virtual int run(const launcher::invocation& invocation) = 0;
};

/// Every command. The first is the default.
std::vector<std::unique_ptr<subcommand>> make_commands();

/// The names of the commands whose help lists an option.
std::vector<std::string> commands_taking(const std::string& option);

// Each is defined in the file of its name.
std::unique_ptr<subcommand> make_run_command();
std::unique_ptr<subcommand> make_compare_command();
std::unique_ptr<subcommand> make_study_command();
std::unique_ptr<subcommand> make_tune_command();
std::unique_ptr<subcommand> make_report_command();
std::unique_ptr<subcommand> make_probe_command();
std::unique_ptr<subcommand> make_devices_command();
std::unique_ptr<subcommand> make_selftest_command();
std::unique_ptr<subcommand> make_settings_command();

}  // namespace cotenant::launcher
