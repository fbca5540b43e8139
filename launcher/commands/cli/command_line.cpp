#include "launcher/commands/cli/command_line.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "launcher/built_in.hpp"
#include "launcher/commands/cli/help.hpp"
#include "launcher/system/environment.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {

namespace {

using word_list = std::vector<std::string>;
using command_list = std::vector<subcommand>;

constexpr const char* settings_heading = "Settings";

/// The formatter of `--help`. It omits the settings, which the footer lists. They cannot simply be
/// hidden, because CLI11 does not name hidden options in its errors.
class help_formatter final : public CLI::Formatter {
 public:
  [[nodiscard]] std::string make_group(std::string group, bool is_positional,
                                       std::vector<const CLI::Option*> options) const override {
    return group == settings_heading ? ""
                                     : CLI::Formatter::make_group(group, is_positional, options);
  }

  /// Each option takes one line, in every version of CLI11.
  [[nodiscard]] std::string make_option(const CLI::Option* option,
                                        bool is_positional) const override {
    return fmt::format("  {:<26}  {}\n",
                       make_option_name(option, is_positional) + make_option_opts(option),
                       make_option_desc(option));
  }
};

void add_option(CLI::App& app, const option_spec& spec) {
  const auto store = [&spec](const CLI::results_t& values) {
    spec.store(values);
    return true;
  };
  CLI::Option* const option =
      app.add_option("--" + spec.name, store, spec.help)->type_name(spec.value);
  if (spec.arity == option_arity::none) {
    option->expected(0);
  } else if (spec.arity == option_arity::several) {
    option->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args();
  } else {
    option->type_size(spec.arity == option_arity::optional ? 0 : 1, 1);
  }
  if (spec.arity != option_arity::one) {
    option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
  if (spec.help.empty() || spec.is_setting) {
    option->group(spec.is_setting ? settings_heading : "");
  }
}

word_list command_names() {
  word_list all;
  for (const auto& each : make_commands()) {
    all.push_back(each.name);
  }
  return all;
}

/// The rest is not given to CLI11, whose later versions would reflow its columns.
std::string command_help(const CLI::App& app, const subcommand& command) {
  const command_guide& guide = guide_of(command.name);
  std::string examples;
  for (const std::string& each : guide.examples) {
    examples += fmt::format("  launcher {} {}\n", command.name, each);
  }
  // A terminal keeps the end in view, so what matters most comes last.
  return fmt::format("{}\n\n{}{}Examples:\n{}\nExit status: {}\n", trimmed(app.help()),
                     settings_help(command.options), main_settings_help(guide), examples,
                     exit_statuses);
}

[[noreturn]] void refuse_option(const std::string& word, const subcommand& command) {
  const std::string typed = word.substr(0, word.find('='));
  const std::string name =
      canonical_name(typed.substr(std::min(typed.find_first_not_of('-'), typed.size())));
  if (const word_list takers = commands_taking(name);
      !takers.empty() && std::ranges::count(takers, command.name) == 0) {
    throw input_error(fmt::format("{}: `launcher {}` does not take it; allowed with {}", name,
                                  command.name, joined(takers, ", ")));
  }
  word_list known{"help", "version"};
  std::ranges::transform(command.options, std::back_inserter(known), &option_spec::name);
  // Other tools' names for these options.
  const std::map<std::string, std::string> synonyms{
      {"workers", "procs"},  {"processes", "procs"},      {"replicas", "procs"}, {"np", "procs"},
      {"n", "procs"},        {"output", "out"},           {"o", "out"},          {"qps", "rate"},
      {"time", "duration"},  {"runs", "repeats"},         {"gpu", "devices"},    {"cwd", "folder"},
      {"workdir", "folder"}, {"concurrency", "inflight"}, {"body", "request"}};
  const auto nearest = nearest_name(synonyms.contains(name) ? synonyms.at(name) : name, known);
  throw input_error(fmt::format("unknown option {}; {}", in_quotes(typed),
                                nearest ? fmt::format("did you mean --{}?", *nearest)
                                        : fmt::format("see `launcher {} --help`", command.name)));
}

/// Throws if a stray word looks like the start of a program's command line.
void check_for_program(const std::string& word, const subcommand& command) {
  require(!command.takes_program || !find_program(word, inherited_environment()),
          fmt::format("unexpected word {}; a program of your own goes last, after --, as in "
                      "launcher --procs 2 -- {} ...",
                      in_quotes(word), printable(word)));
}

[[noreturn]] void refuse_word(const std::string& word, const subcommand& command,
                              bool command_named) {
  const auto nearest = command_named ? std::nullopt : nearest_name(word, command_names());
  if (!nearest) {
    check_for_program(word, command);
  }
  throw input_error(fmt::format(
      "unexpected word {}; {}", in_quotes(word),
      nearest ? fmt::format("did you mean {}?", *nearest)
              : fmt::format("see `launcher {}--help`", command_named ? command.name + ' ' : "")));
}

/// Stores the options among these words, and returns the operands. Null after help or the version.
std::optional<word_list> store_options(const subcommand& command, const word_list& words,
                                       bool command_named) {
  CLI::App app{command.help, "launcher " + command.name};
  app.formatter(std::make_shared<help_formatter>());
  app.allow_extras();
  app.set_version_flag(
      "--version", fmt::format("cotenant {} (back ends: {})", version_text(), built_backends()));
  word_list operands;
  if (!command.operands.empty()) {
    app.add_option(command.operands, operands, command.operands_help);
  }
  for (const option_spec& each : command.options) {
    add_option(app, each);
  }
  try {
    app.parse(word_list{words.rbegin(), words.rend()});
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", command_named ? command_help(app, command) : overview_help());
    return std::nullopt;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    require(!app.remaining().empty(), printable(error.what()));
  }
  // Results files may be executable by accident, and a study may share a program's name.
  for (const std::string& word : operands) {
    if (std::error_code absent; operands.size() > 1 && !std::filesystem::exists(word, absent)) {
      check_for_program(word, command);
    }
  }
  if (const word_list unknown = app.remaining(); !unknown.empty()) {
    if (unknown.front().starts_with('-')) {
      refuse_option(unknown.front(), command);
    }
    refuse_word(unknown.front(), command, command_named);
  }
  return operands;
}

/// The place of the first word that names a command and is no option's value, or the words' end.
std::size_t place_of_command(const command_list& commands, const word_list& words) {
  std::set<std::string> take_a_value;
  for (const auto& each : commands) {
    for (const option_spec& option : each.options) {
      if (option.needs_value()) {
        take_a_value.insert("--" + option.name);
      }
    }
  }
  for (std::size_t at = 0; at < words.size() && words[at] != "--";
       at += take_a_value.contains(words[at]) ? 2U : 1U) {
    if (std::ranges::count(commands, canonical_name(words[at]), &subcommand::name) != 0) {
      return at;
    }
  }
  return words.size();
}

std::optional<invocation> parse_parts(const subcommand& command, const word_list& before,
                                      const word_list& after, bool command_named) {
  const auto dashes = std::ranges::find(after, "--");
  const auto misplaced = store_options(command, before, command_named);
  const auto operands =
      misplaced ? store_options(command, {after.begin(), dashes}, command_named) : std::nullopt;
  if (!misplaced || !operands) {
    return std::nullopt;
  }
  if (!misplaced->empty()) {
    refuse_word(misplaced->front(), command, command_named);
  }
  require(!command.needs_operands || !operands->empty(), command.operands + " is required");
  invocation parsed{.operands = *operands};
  if (dashes != after.end()) {
    parsed.program.assign(dashes + 1, after.end());
    require(command.takes_program && !parsed.program.empty(),
            "command: after -- comes the program that run, compare, study, tune or profile is to "
            "measure");
  }
  return parsed;
}

}  // namespace

std::optional<invocation> parse_arguments(const subcommand& command, const word_list& arguments) {
  return parse_parts(command, {}, arguments, true);
}

std::optional<parsed_command> parse_command_line(const word_list& arguments) {
  command_list commands = make_commands();
  const auto name =
      arguments.begin() + static_cast<std::ptrdiff_t>(place_of_command(commands, arguments));
  const bool named = name != arguments.end();
  auto& command = *std::ranges::find_if(
      commands, [&](const auto& each) { return !named || each.name == canonical_name(*name); });
  auto parsed =
      named ? parse_parts(command, {arguments.begin(), name}, {name + 1, arguments.end()}, true)
            : parse_parts(command, {}, arguments, false);
  if (!parsed) {
    return std::nullopt;
  }
  parsed->words = arguments;
  parsed->words.insert(parsed->words.begin(), "launcher");
  return parsed_command{.command = std::move(command), .invocation = std::move(*parsed)};
}

}  // namespace cotenant::launcher
