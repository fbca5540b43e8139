#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analysis/runs/merge.hpp"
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
  const analysis::report report = analysis::analyse(paired);
  print_report(report, options.output);
  return passes_gate(report, options) ? exit_done : exit_gate_missed;
}

class compare_command final : public subcommand {
 public:
  [[nodiscard]] command_summary summary() const override {
    return {.name = "compare",
            .help = "Compare stream kinds, any other setting, or two results files.",
            .operands = "results-files",
            .operands_help = "Two saved results, old then new, instead of measuring.",
            .takes_program = true};
  }

  [[nodiscard]] option_list options() override {
    option_list all = concatenated({sweep_options(options_), comparing_options(options_)});
    all.push_back({.name = "new",
                   .value = "FILE...",
                   .help = "The new side's saved results, if there are several files on either "
                           "side. Each is one sample.",
                   .arity = option_arity::several,
                   .store = [this](const std::vector<std::string>& files) {
                     new_files_.insert(new_files_.end(), files.begin(), files.end());
                   }});
    return all;
  }

  int run(const launcher::invocation& invocation) override {
    options_.complete(invocation);
    return invocation.operands.empty() && new_files_.empty()
               ? measure_study({.must_compare = true}, options_)
               : compare_files(invocation.operands, new_files_, options_);
  }

 private:
  measuring_options options_;
  std::vector<std::string> new_files_;
};

}  // namespace

std::unique_ptr<subcommand> make_compare_command() { return std::make_unique<compare_command>(); }

}  // namespace cotenant::launcher
