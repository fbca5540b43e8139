#include <memory>
#include <ostream>
#include <string>

#include "launcher/built_in.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "launcher/commands/output/output.hpp"
#include "launcher/planning/files/study_file.hpp"
#include "model/support/json.hpp"

namespace cotenant::launcher {

namespace {

void list_studies(const output_options& output) {
  check_output(output);
  analysis::table grid{.columns = {{"study", false}, {"question", false}}};
  json listed = json::array();
  for (const ready_study& each : ready_studies()) {
    const std::string name{each.name};
    const study parsed = parse_study(each.text, name);
    grid.rows.push_back({name, parsed.title});
    listed.push_back(
        {{"name", name}, {"title", parsed.title}, {"description", parsed.description}});
  }
  print_document({.blocks = {grid}}, {{"studies", listed}}, output);
}

struct study_options : measuring_options {
  bool list = false;
  bool show = false;
};

int run_study(study_options& options, const invocation& given) {
  options.complete(given);
  if (options.list) {
    list_studies(options.output);
    return exit_done;
  }
  require(given.operands.size() == 1,
          "study: give one ready study's name or one file; `launcher study --list` shows the "
          "ready ones");
  const std::string text = study_text(given.operands.front());
  if (!options.show) {
    return measure_study(parse_study(text, given.operands.front()), options);
  }
  for (const destination& file : options.output.destinations) {
    if (file) {
      check_writable("out", *file, options.output.overwrite);
    }
    write_output(file, [&](std::ostream& out) { out << text; });
  }
  return exit_done;
}

}  // namespace

subcommand study_command() {
  const auto options = std::make_shared<study_options>();
  return {.name = "study",
          .help = "Run a ready study or a study file. Settings override it.",
          .operands = "name-or-file",
          .operands_help = "A ready study's name, or a TOML file.",
          .takes_program = true,
          .options = concatenated(
              {{flag_option("list", "List the ready studies.", options->list),
                flag_option("show", "Print the study's file, to copy and edit.", options->show)},
               sweep_options(*options),
               comparing_options(*options)}),
          .run = [options](const invocation& given) { return run_study(*options, given); }};
}

}  // namespace cotenant::launcher
