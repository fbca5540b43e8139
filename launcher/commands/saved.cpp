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

namespace cotenant {
namespace {

results load_results(const std::string& path) {
  stored_results stored = read_results(path);
  if (stored.contents.runs.empty() ||
      (stored.contents.points.empty() && stored.contents.runs.front().probes.empty() &&
       !stored.contents.runs.front().part)) {
    throw input_error(fmt::format("{}: the file holds no results", printable(path)));
  }
  if (stored.cut_short) {
    tell(fmt::format("launcher: the last record of {} was cut short, and is left out", path));
  }
  return std::move(stored.contents);
}

}  // namespace

int report_command(const options& given) {
  check_output(given.output);
  std::vector<results> files;
  files.reserve(given.files.size());
  for (const auto& path : given.files) {
    files.push_back(load_results(path));
  }
  const results merged = merge_results(std::move(files));
  const report analysed = analyse(merged);
  // Not every format has room for it, and a table with points missing looks whole.
  for (const divided_study& study : analysed.divisions) {
    if (!study.missing.empty()) {
      tell("launcher: " + missing_parts_sentence(study));
    }
  }
  print_report(analysed, given.output);
  return exit_done;
}

int compare_files_command(const options& given) {
  if (given.files.size() != 2) {
    throw input_error(fmt::format("compare: it takes two results files, old then new, but got {}",
                                  given.files.size()));
  }
  if (!given.by.empty() || given.choices.begin() != given.choices.end() || given.saving.path ||
      given.saving.resume || given.dry_run || given.explain || given.trace_file || given.part) {
    throw input_error(
        "compare: saved results are compared point by point, as they are; settings, --by and the "
        "flags for measuring do not apply");
  }
  check_output(given.output);
  results before = load_results(given.files[0]);
  const results paired = pair_results(std::move(before), load_results(given.files[1]), given.metric,
                                      given.margin.value_or(default_margin));
  const report analysed = analyse(paired);
  print_report(analysed, given.output);
  return passes_gate(analysed, given) ? exit_done : exit_gate_missed;
}

}  // namespace cotenant
