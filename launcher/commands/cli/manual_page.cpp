#include <set>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "launcher/built_in.hpp"
#include "launcher/commands/cli/help.hpp"
#include "launcher/commands/subcommand.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

/// One line of text that roff does not act on.
std::string roff_line(std::string text) {
  boost::replace_all(text, "\\", "\\e");
  return "\\&" + boost::replace_all_copy(text, "-", "\\-") + '\n';
}

std::string roff_entry(const std::string& term, const std::string& rest, const std::string& help) {
  return ".TP\n.B " + roff_line(term) + (rest.empty() ? "" : "(" + roff_line(rest + ")")) +
         roff_line(help);
}

std::string roff_flags(bool of_settings) {
  const auto commands = make_commands();
  std::string text;
  std::set<std::string> seen;
  for (const auto& command : commands) {
    for (const option_spec& option : command.options) {
      if (option.is_setting == of_settings && !option.help.empty() &&
          seen.insert(option.name).second) {
        const auto takers = commands_taking(option.name);
        text +=
            roff_entry(fmt::format("--{} {}", option.name, option.value),
                       of_settings || takers.size() == commands.size() ? "" : joined(takers, ", "),
                       option.help);
      }
    }
  }
  return text;
}

}  // namespace

std::string manual_page() {
  std::string page = fmt::format(
      ".TH LAUNCHER 1 \"\" \"cotenant {}\"\n.nh\n.ad l\n.SH NAME\nlauncher \\- {}\n.SH "
      "SYNOPSIS\n.B launcher\n{}"
      ".SH COMMANDS\n",
      release_number(), purpose,
      roff_line("[COMMAND] [OPTION]... [--SETTING VALUE]... [-- PROGRAM [ARGUMENT]...]"));
  for (const subcommand& each : make_commands()) {
    const bool bare = each.needs_operands || each.operands.empty();
    page += roff_entry(each.name + ' ' + (bare ? each.operands : '[' + each.operands + ']'), "",
                       each.help);
  }
  page += ".SH OPTIONS\n" + roff_flags(false);
  page += ".SH SETTINGS\n" + roff_line(
                                 "Each is shown with its default. A comma list of values is an "
                                 "axis, except where the setting is itself a list.");
  page += roff_flags(true) + ".SH EXAMPLES\n";
  for (const command_guide& guide : command_guides()) {
    for (const std::string& each : guide.examples) {
      page += roff_line(fmt::format("launcher {} {}", guide.command, each)) + ".br\n";
    }
  }
  return page + ".SH \"EXIT STATUS\"\n" + roff_line(exit_statuses) + ".SH \"SEE ALSO\"\n" +
         roff_line("The manual is in share/doc/cotenant, under the prefix that holds this page.");
}

}  // namespace cotenant::launcher
