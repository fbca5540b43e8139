// The commands that only list things.

#include "analysis/report/sections/setup.hpp"
#include "launcher/built_in.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/endings.hpp"
#include "launcher/planning/study_file.hpp"
#include "launcher/supervision/worker_launcher.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {

int devices_command(const launcher::options& options) {
  check_output(options.output);
  worker_launcher launcher;
  std::vector<backend_status> backends;
  for (const auto backend : {backend_kind::cuda, backend_kind::hip, backend_kind::host}) {
    backends.push_back(launcher.devices().status_of(backend));
  }
  print_document(analysis::devices_document(backends), {{"backends", backends}}, options.output);
  return exit_done;
}

int settings_command(const launcher::options& options) {
  check_output(options.output);
  analysis::table grid{
      .columns = {{"Setting", false}, {"Default", false}, {"Allowed", false}, {"Meaning", false}}};
  analysis::fact_list facts;
  json listed = json::array();
  for (const setting_spec& spec : workloads::setting_table()) {
    const std::string name = std::string{spec.name} + (spec.is_list() ? " †" : "");
    const std::string help = std::string{spec.help} +
                             (spec.needs.empty() ? "" : " Needs " + std::string{spec.needs} + '.');
    grid.rows.push_back({name, std::string{spec.default_text}, spec.allowed, help});
    facts.items.emplace_back(name, help + " Default: " + std::string{spec.default_text} +
                                       ". Allowed: " + spec.allowed + '.');
    listed.push_back({{"name", spec.name},
                      {"default", spec.default_text},
                      {"allowed", spec.allowed},
                      {"list", spec.is_list()},
                      {"help", help}});
  }
  // The table is too wide for a terminal.
  const bool as_text = options.output.chosen_format() == output_format::table;
  print_document({.blocks = {as_text ? analysis::block{facts} : analysis::block{grid},
                             analysis::paragraph{
                                 "† A list: for these a comma list is one value, not an axis."}}},
                 {{"settings", listed}}, options.output);
  return exit_done;
}

int list_studies_command(const launcher::options& options) {
  check_output(options.output);
  analysis::table grid{.columns = {{"study", false}, {"question", false}}};
  json listed = json::array();
  for (const ready_study& each : ready_studies()) {
    const std::string name{each.name};
    const study parsed = parse_study(each.text, name);
    grid.rows.push_back({name, parsed.title});
    listed.push_back(
        {{"name", name}, {"title", parsed.title}, {"description", parsed.description}});
  }
  print_document({.blocks = {grid}}, {{"studies", listed}}, options.output);
  return exit_done;
}

}  // namespace cotenant::launcher
