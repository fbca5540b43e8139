#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "analysis/report/sections/part_notes.hpp"
#include "analysis/runs/merge.hpp"
#include "launcher/commands/common/option_groups.hpp"
#include "launcher/storage/results_reader.hpp"
#include "launcher/system/messages.hpp"

namespace cotenant::launcher {

namespace {

class report_command final : public subcommand {
 public:
  [[nodiscard]] command_summary summary() const override {
    return {.name = "report",
            .help = "Tables, a page and figures from saved results.",
            .operands = "results-files",
            .operands_help = "One or more results files.",
            .needs_operands = true};
  }

  [[nodiscard]] option_list options() override { return listing_options(output_, true); }

  int run(const launcher::invocation& invocation) override {
    check_files_differ(invocation.operands, {{"out", output_.file}});
    check_output(output_);
    const results merged = analysis::merge_results(load_all_results(invocation.operands));
    const analysis::report report = analysis::analyse(merged);
    // Not every format has room for it, and a table with points missing looks whole.
    for (const analysis::divided_study& study : report.divisions) {
      if (!study.missing.empty()) {
        print_message("launcher: " + analysis::missing_parts_sentence(study));
      }
    }
    print_report(report, output_);
    return exit_done;
  }

 private:
  output_options output_;
};

}  // namespace

std::unique_ptr<subcommand> make_report_command() { return std::make_unique<report_command>(); }

}  // namespace cotenant::launcher
