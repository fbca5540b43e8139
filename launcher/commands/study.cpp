#include <memory>
#include <ostream>
#include <string>

#include "launcher/built_in.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "launcher/commands/output/output.hpp"
#include "launcher/planning/study_file.hpp"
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

void show_study(const std::string& text, const output_options& output) {
  for (const destination& file : output.destinations) {
    if (file) {
      check_writable("out", *file, output.overwrite);
    }
    write_output(file, [&](std::ostream& out) { out << text; });
  }
}

class study_command final : public subcommand {
 public:
  [[nodiscard]] command_summary summary() const override {
    return {.name = "study",
            .help = "Run a ready study or a study file. Settings override it.",
            .operands = "name-or-file",
            .operands_help = "A ready study's name, or a TOML file.",
            .takes_program = true};
  }

  [[nodiscard]] option_list options() override {
    return concatenated({{flag_option("list", "List the ready studies.", list_),
                          flag_option("show", "Print the study's file, to copy and edit.", show_)},
                         sweep_options(options_),
                         comparing_options(options_)});
  }

  int run(const launcher::invocation& invocation) override {
    options_.complete(invocation);
    if (list_) {
      list_studies(options_.output);
      return exit_done;
    }
    require(invocation.operands.size() == 1,
            "study: give one ready study's name or one file; `launcher study --list` shows the "
            "ready ones");
    const std::string& name = invocation.operands.front();
    if (show_) {
      show_study(study_text(name), options_.output);
      return exit_done;
    }
    return measure_study(parse_study(study_text(name), name), options_);
  }

 private:
  measuring_options options_;
  bool list_ = false;
  bool show_ = false;
};

}  // namespace

std::unique_ptr<subcommand> make_study_command() { return std::make_unique<study_command>(); }

}  // namespace cotenant::launcher
