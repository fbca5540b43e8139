// The commands that start from saved results.

#include <fmt/format.h>

#include "analysis/layout/part_notes.hpp"
#include "analysis/layout/tables.hpp"
#include "analysis/merge.hpp"
#include "analysis/numbers.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/endings.hpp"
#include "launcher/running/progress.hpp"
#include "launcher/storage/results_reader.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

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

bool passes_gate(const report& analysed, const options& given) {
  if (!given.tolerated_loss) {
    return true;
  }
  std::vector<std::string> misses;
  if (analysed.comparisons.empty()) {
    misses.emplace_back("nothing could be compared");
  }
  if (analysed.source->paired) {
    for (const std::size_t index : unmatched_points(*analysed.source)) {
      misses.push_back(analysed.shape.label(index) + " has no match");
    }
  }
  for (const comparison& each : analysed.comparisons) {
    if (each.excludes_loss(*given.tolerated_loss)) {
      continue;
    }
    const arm_names arms = arms_of(analysed, each);
    misses.push_back(fmt::format("{} against {}{}{} {}", arms.candidate, arms.baseline,
                                 arms.where.empty() ? "" : " at ", arms.where,
                                 each.ratio_ci95
                                     ? "has the ratio " + ratio_text(each.ratio, each.ratio_ci95)
                                     : "has no interval"));
  }
  for (const auto& miss : misses) {
    tell(fmt::format("launcher: a loss of {:g}% is not ruled out: {}", *given.tolerated_loss * 100,
                     miss));
  }
  return misses.empty();
}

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
