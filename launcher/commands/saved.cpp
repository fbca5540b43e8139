// The commands that start from saved results.

#include <fmt/format.h>

#include "analysis/report/sections/part_notes.hpp"
#include "analysis/runs/merge.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/commands/common/gate.hpp"
#include "launcher/endings.hpp"
#include "launcher/storage/results_reader.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

results load_results(const std::string& path) {
  stored_results stored = read_results(path);
  if (stored.contents.runs.empty() ||
      (stored.contents.points.empty() && stored.contents.runs.front().probes.empty() &&
       !stored.contents.runs.front().part)) {
    throw input_error(fmt::format("{}: the file holds no results", printable(path)));
  }
  if (stored.cut_short) {
    print_message(
        fmt::format("launcher: the last record of {} was cut short, and is left out", path));
  }
  return std::move(stored.contents);
}

}  // namespace

int report_command(const launcher::options& options) {
  check_output(options.output);
  std::vector<results> files;
  files.reserve(options.files.size());
  for (const auto& path : options.files) {
    files.push_back(load_results(path));
  }
  const results merged = analysis::merge_results(std::move(files));
  const analysis::report report = analysis::analyse(merged);
  // Not every format has room for it, and a table with points missing looks whole.
  for (const analysis::divided_study& study : report.divisions) {
    if (!study.missing.empty()) {
      print_message("launcher: " + analysis::missing_parts_sentence(study));
    }
  }
  print_report(report, options.output);
  return exit_done;
}

int compare_files_command(const launcher::options& options) {
  if (options.files.size() != 2) {
    throw input_error(fmt::format("compare: it takes two results files, old then new, but got {}",
                                  options.files.size()));
  }
  if (!options.by.empty() || options.choices.begin() != options.choices.end() ||
      options.saving.path || options.saving.resume || options.dry_run || options.explain ||
      options.trace_file || options.part) {
    throw input_error(
        "compare: saved results are compared point by point, as they are; settings, --by and the "
        "flags for measuring do not apply");
  }
  check_output(options.output);
  results before = load_results(options.files[0]);
  const results paired =
      analysis::pair_results(std::move(before), load_results(options.files[1]), options.metric,
                             options.margin.value_or(default_margin));
  const analysis::report report = analysis::analyse(paired);
  print_report(report, options.output);
  return passes_gate(report, options) ? exit_done : exit_gate_missed;
}

}  // namespace cotenant::launcher
