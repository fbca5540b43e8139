#include <algorithm>
#include <map>
#include <memory>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "launcher/commands/common/shared_options.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

/// The sections, with only the settings that the words name. A workload's name selects its own.
std::vector<workloads::setting_section> sections_for(const std::vector<std::string>& words) {
  std::vector<workloads::setting_section> sections = workloads::setting_sections();
  std::set<const setting_spec*> wanted;
  for (const std::string& word : words) {
    bool is_workload = false;
    for (const workloads::setting_section& section : sections) {
      if (std::ranges::count(section.workloads, canonical_name(word),
                             &workloads::workload_spec::name) != 0) {
        wanted.insert(section.settings.begin(), section.settings.end());
        is_workload = true;
      }
    }
    if (!is_workload) {
      wanted.insert(&workloads::setting_named(word));
    }
  }
  for (workloads::setting_section& section : sections) {
    std::erase_if(section.settings, [&](const setting_spec* each) {
      return !words.empty() && !wanted.contains(each);
    });
  }
  std::erase_if(sections,
                [](const workloads::setting_section& section) { return section.settings.empty(); });
  return sections;
}

int explain_settings(const std::vector<std::string>& words, const output_options& output) {
  check_output(output);
  analysis::document as_tables;
  analysis::document as_text;                  // the tables are too wide for a terminal
  std::map<const setting_spec*, json> listed;  // in the order of the catalog
  for (const workloads::setting_section& section : sections_for(words)) {
    analysis::table grid{
        .columns = {
            {"Setting", false}, {"Default", false}, {"Allowed", false}, {"Meaning", false}}};
    analysis::fact_list facts;
    for (const setting_spec* spec : section.settings) {
      const std::string name = spec->name + (spec->is_list() ? " †" : "");
      const std::string help = std::string{spec->help} +
                               (spec->needs.empty() ? "" : fmt::format(" Needs {}.", spec->needs));
      grid.rows.push_back({name, std::string{spec->default_text}, spec->allowed, help});
      facts.items.emplace_back(name, fmt::format("{} Default: {}. Allowed: {}.", help,
                                                 spec->default_text, spec->allowed));
      listed[spec] = {{"name", spec->name},
                      {"default", spec->default_text},
                      {"allowed", spec->allowed},
                      {"list", spec->is_list()},
                      {"help", help}};
    }
    const analysis::heading title{"For " + section.title()};
    as_tables.blocks.insert(as_tables.blocks.end(), {title, grid});
    as_text.blocks.insert(as_text.blocks.end(), {title, facts});
  }
  if (std::ranges::any_of(listed | std::views::keys, &setting_spec::is_list)) {
    const analysis::paragraph legend{"† A list: for these a comma list is one value, not an axis."};
    as_tables.blocks.emplace_back(legend);
    as_text.blocks.emplace_back(legend);
  }
  json all = json::array();
  std::ranges::copy(listed | std::views::values, std::back_inserter(all));
  print_document(as_tables, {{"settings", all}}, output, &as_text);
  return exit_done;
}

}  // namespace

subcommand settings_command() {
  const auto output = std::make_shared<output_options>();
  return {.name = "settings",
          .help = "Explain the settings, with their defaults and limits.",
          .operands = "NAME",
          .operands_help = "Only these settings, or the own settings of these workloads.",
          .options = listing_options(*output, false),
          .run = [output](const invocation& given) {
            return explain_settings(given.operands, *output);
          }};
}

}  // namespace cotenant::launcher
