#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analysis/runs/joining/merge.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "launcher/storage/results_reader.hpp"
#include "model/support/error.hpp"

namespace cotenant::launcher {

namespace {

int compare_files(std::vector<std::string> old_files, std::vector<std::string> new_files,
                  const measuring_options& options) {
  if (new_files.empty() && old_files.size() == 2) {
    new_files = {old_files.back()};
    old_files.pop_back();
  }
  require(new_files.empty() || !old_files.empty(), "compare: the old files go before --new");
  require(!old_files.empty() && !new_files.empty(),
          fmt::format("compare: it takes two results files, old then new, but got {}; for several "
                      "on each side write compare OLD... --new NEW...",
                      old_files.size() + new_files.size()));
  check_files_differ(new_files, options.output);
  if (!options.by.empty() || options.choices.begin() != options.choices.end() ||
      !options.tenants.empty() || options.saving.path || options.saving.resume || options.dry_run ||
      options.explain || options.timeline_file || options.part) {
    throw input_error(
        "compare: saved results are compared point by point, as they are; settings, --by and the "
        "flags for measuring do not apply");
  }
  check_output(options.output);
  std::vector<results> before = load_all_results(old_files);
  const results paired =
      analysis::pair_results(std::move(before), load_all_results(new_files), options.metric,
                             options.margin.value_or(default_margin));
  const analysis::report report = analysis::analyse_with_gate(paired, options.tolerated_loss);
  print_report(report, options.output);
  return gate_status(report);
}

}  // namespace

subcommand compare_command() {
  const auto options = std::make_shared<measuring_options>();
  const auto new_files = std::make_shared<std::vector<std::string>>();
  const option_spec new_side{
      .name = "new",
      .value = "FILE...",
      .help =
          "The new side's saved results, if there are several files on either "
          "side. Each is one sample.",
      .arity = option_arity::several,
      .store = [new_files](const std::vector<std::string>& files) {
        new_files->insert(new_files->end(), files.begin(), files.end());
      }};
  return {
      .name = "compare",
      .help = "Compare stream kinds, any other setting, or two results files.",
      .operands = "results-files",
      .operands_help = "Two saved results, old then new, instead of measuring.",
      .takes_program = true,
      .options = concatenated({sweep_options(*options), comparing_options(*options), {new_side}}),
      .run = [options, new_files](const invocation& given) {
        options->complete(given);
        return given.operands.empty() && new_files->empty()
                   ? measure_study({.must_compare = true}, *options)
                   : compare_files(given.operands, *new_files, *options);
      }};
}

}  // namespace cotenant::launcher
