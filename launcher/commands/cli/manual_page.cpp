#include <set>

#include <fmt/format.h>

#include "launcher/built_in.hpp"
#include "launcher/commands/cli/command_summary.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

/// One line of text that roff does not act on.
std::string roff_line(std::string_view text) {
  std::string line = "\\&";
  for (const char c : text) {
    if (c == '\\' || c == '-') {
      line += c == '-' ? "\\-" : "\\e";
    } else {
      line += c;
    }
  }
  return line + '\n';
}

std::string roff_entry(const std::string& term, const std::string& rest, const std::string& help) {
  return ".TP\n.B " + roff_line(term) + (rest.empty() ? "" : "(" + roff_line(rest + ")")) +
         roff_line(help);
}

std::string commands_taking(const program_summary& program, const flag_summary& flag) {
  std::vector<std::string> takers;
  for (const command_summary& each : program.commands) {
    if (std::ranges::count(each.flags, flag.name, &flag_summary::name) != 0) {
      takers.push_back(each.name);
    }
  }
  return takers.size() == program.commands.size() ? "" : joined(takers, ", ");
}

std::string roff_flags(const program_summary& program, bool of_settings) {
  std::string text;
  std::set<std::string> seen;
  for (const command_summary& command : program.commands) {
    for (const flag_summary& flag : command.flags) {
      if (flag.is_setting == of_settings && seen.insert(flag.name).second) {
        text += roff_entry(fmt::format("--{} {}", flag.name, flag.value),
                           of_settings ? "" : commands_taking(program, flag), flag.help);
      }
    }
  }
  return text;
}

}  // namespace

std::string manual_page(const program_summary& program) {
  std::string page = fmt::format(
      ".TH LAUNCHER 1 \"\" \"cotenant {}\"\n.nh\n.ad l\n.SH NAME\nlauncher \\- {}\n.SH "
      "SYNOPSIS\n.B launcher\n{}"
      ".SH COMMANDS\n",
      release_number(), program.purpose,
      roff_line("[COMMAND] [OPTION]... [--SETTING VALUE]... [-- PROGRAM [ARGUMENT]...]"));
  for (const command_summary& each : program.commands) {
    page += roff_entry(each.name + ' ' + joined(each.operands, " "), "", each.help);
  }
  page += ".SH OPTIONS\n" + roff_flags(program, false);
  page += ".SH SETTINGS\n" + roff_line(
                                 "Each is shown with its default. A comma list of values is an "
                                 "axis, except where the setting is itself a list.");
  page += roff_flags(program, true) + ".SH EXAMPLES\n";
  for (const std::string& line : split(program.examples, '\n')) {
    const auto gap = line.find("  ");
    page += roff_entry(line.substr(0, gap), "",
                       gap == std::string::npos ? "" : std::string{trimmed(line.substr(gap))});
  }
  return page + ".SH \"EXIT STATUS\"\n" + roff_line(program.exit_statuses) + ".SH \"SEE ALSO\"\n" +
         roff_line("The manual is in share/doc/cotenant, under the prefix that holds this page.");
}

}  // namespace cotenant::launcher
