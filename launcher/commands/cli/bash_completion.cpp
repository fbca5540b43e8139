#include <ranges>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/figures/figure_spec.hpp"
#include "launcher/built_in.hpp"
#include "launcher/commands/cli/help.hpp"
#include "launcher/commands/output/output.hpp"
#include "launcher/commands/subcommand.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

// With no word to offer, bash falls back on file names.
constexpr const char* completion_script = R"bash(# bash completion for cotenant's launcher.


_cotenant_launcher() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} offers="" earlier
  for earlier in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    [[ $earlier == -- ]] && return
  done
  if [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{flags}    esac
  elif ((COMP_CWORD == 1)); then
    offers="{commands}"
  else
    case $previous in
{values}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")
}}

complete -o default -F _cotenant_launcher launcher cotenant
)bash";

/// The words in a setting's `allowed` text that are valid values.
std::vector<std::string> named_values(const setting_spec& spec) {
  std::vector<std::string> words = split(spec.allowed, ',');
  std::erase_if(words, [&](const std::string& word) {
    try {
      model::settings scratch = workloads::default_settings();
      spec.set(scratch, {word});
    } catch (const input_error&) {
      return true;
    }
    return word.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") != std::string::npos;
  });
  return words;
}

std::string case_arm(const std::string& pattern, const auto& words) {
  return fmt::format("      {}) offers=\"{}\" ;;\n", pattern, fmt::join(words, " "));
}

std::string value_arms() {
  const std::vector<ready_study> studies = ready_studies();
  std::string arms = case_arm("study", studies | std::views::transform(&ready_study::name)) +
                     case_arm("--by", workloads::setting_names()) +
                     case_arm("--format", names_of(output_format{})) +
                     case_arm("--metric", analysis::figure_table() |
                                              std::views::transform(&analysis::figure_spec::name)) +
                     case_arm("--part", names("auto", "each"));
  for (const setting_spec& spec : workloads::setting_table()) {
    if (const auto words = named_values(spec); !words.empty()) {
      arms += case_arm(fmt::format("--{}", spec.name), words);
    }
  }
  return arms;
}

}  // namespace

std::string bash_completion() {
  std::vector<std::string> commands;
  std::string flag_arms;
  std::string default_arm;
  for (const auto& command : make_commands()) {
    commands.push_back(command.name);
    std::vector<std::string> flags{"--help"};
    for (const option_spec& option : command.options) {
      if (!option.help.empty()) {
        flags.push_back("--" + option.name);
      }
    }
    flag_arms += case_arm(commands.back(), flags);
    if (default_arm.empty()) {
      flags.emplace_back("--version");
      default_arm = case_arm("*", flags);
    }
  }
  return fmt::format(completion_script, fmt::arg("flags", flag_arms + default_arm),
                     fmt::arg("commands", joined(commands, " ")), fmt::arg("values", value_arms()));
}

}  // namespace cotenant::launcher
