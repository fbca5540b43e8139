#include <algorithm>
#include <cstddef>
#include <vector>

#include <fmt/format.h>

#include "launcher/commands/cli/help.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

std::string flag_lines(const std::vector<std::string>& names) {
  constexpr std::size_t width = 100;
  std::vector<std::string> lines{"  "};
  for (const std::string& name : names) {
    const std::string flag = fmt::format("  --{}", name);
    if (lines.back().size() + flag.size() >= width) {
      lines.emplace_back("  ");
    }
    lines.back() += flag;
  }
  return joined(lines, " \n") + " \n";
}

}  // namespace

std::string settings_help(const option_list& options) {
  const auto is_offered = [&](const std::string& name) {
    return std::ranges::any_of(
        options, [&](const option_spec& each) { return each.is_setting && each.name == name; });
  };
  std::string text;
  for (const workloads::setting_section& section : workloads::setting_sections()) {
    std::vector<std::string> names;
    std::ranges::transform(section.settings, std::back_inserter(names), &setting_spec::name);
    std::erase_if(names, std::not_fn(is_offered));
    text += names.empty() ? "" : fmt::format("  {}:\n{}", section.title(), flag_lines(names));
  }
  if (text.empty()) {
    return text;
  }
  text =
      "Settings, by workload; `launcher settings NAME` explains a setting or a workload:\n" + text;
  if (is_offered("workload")) {
    text += "\nWorkloads:\n";
    for (const auto& each : workloads::make_listed_specs()) {
      text += fmt::format("  {}: {}\n", each->name(), each->summary());
    }
  }
  return text + '\n';
}

}  // namespace cotenant::launcher
