#include <algorithm>

#include <fmt/format.h>

#include "analysis/report/decision/decision.hpp"
#include "analysis/report/wording/wording.hpp"
#include "analysis/runs/command_lines.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

/// The run whose command would give this report again. Null if there is none.
const run_header* only_run(const analysis::report& report) {
  const auto& runs = report.source->runs;
  return runs.size() == 1 && !report.source->is_asked_anew && !runs.front().part &&
                 !runs.front().command.empty()
             ? runs.data()
             : nullptr;
}

/// A sweep's point gets a command of its own, so that the others are not measured again.
std::vector<std::string> command_for_point(const analysis::report& report, std::size_t point) {
  const run_header* const run = only_run(report);
  return run != nullptr && report.design.points.size() == 1 && !run->goal
             ? reproducing(run->command)
             : command_line_for(report.points[point].scenario());
}

next_step deciding(const analysis::report& report, std::size_t point,
                   std::vector<std::string> command) {
  const auto& cautions = report.cautions[point];
  const auto longest = std::ranges::max_element(cautions, {}, [](const point_caution& each) {
    return each.kind == caution_kind::load_undecided || each.kind == caution_kind::target_undecided
               ? each.numbers[1]
               : 0;
  });
  if (longest == cautions.end() || !is_decidable(*longest)) {
    return {};
  }
  return {"Measure until it is decided", with_flag(std::move(command), "--" + longest->texts[0],
                                                   window_text(longest->numbers[1]))};
}

}  // namespace

std::string results_file(const analysis::report& report) {
  const auto& runs = report.source->runs;
  const bool is_one = !report.source->paired && !report.source->is_asked_anew &&
                      std::ranges::all_of(runs, [&](const auto& each) {
                        return each.has_file && each.source == runs.front().source &&
                               !each.source.starts_with("/dev/");
                      });
  return is_one ? runs.front().source : "";
}

next_step rerun_with(const analysis::report& report, const std::string& purpose,
                     const std::string& flag, const std::string& value) {
  const run_header* const run = only_run(report);
  return run != nullptr ? next_step{purpose, with_flag(reproducing(run->command), flag, value)}
                        : next_step{};
}

next_step more_trials(const analysis::report& report, int repeats) {
  constexpr int most_repeats = 30;
  return repeats <= most_repeats ? rerun_with(report, "Tell it from noise with more trials",
                                              "--repeats", std::to_string(repeats))
                                 : next_step{};
}

next_step resuming(const analysis::report& report) {
  const bool is_cut_short = std::ranges::any_of(report.design.points, [&](std::size_t index) {
    return report.points[index].status == point_status::incomplete ||
           report.points[index].status == point_status::not_run;
  });
  next_step step = is_cut_short && !results_file(report).empty()
                       ? rerun_with(report, "Run the rest", "--results", results_file(report))
                       : next_step{};
  if (!step.command.empty()) {
    step.command = with_flag(std::move(step.command), "--resume");
  }
  return step;
}

next_step exporting(const analysis::report& report, export_target target) {
  const std::string file = results_file(report);
  if (file.empty()) {
    return {};
  }
  return {"Write the files that start it",
          {"launcher", "export", file, "--to", std::string{name_of(target)}, "--dir", "deploy"}};
}

next_step step_for(const analysis::report& report, std::size_t point) {
  std::vector<std::string> command = command_for_point(report, point);
  if (command.empty()) {
    return {};
  }
  if (!meets_needs(report.points[point]).has_value()) {
    return deciding(report, point, std::move(command));
  }
  const auto& findings = report.findings[point];
  const bool was_explained = std::ranges::any_of(
      findings, [](const finding& each) { return each.tested || each.untested; });
  const bool can_be_explained = std::ranges::any_of(findings, [](const finding& each) {
    return !each.remedies.empty() && each.kind != finding_kind::rate_limited;
  });
  return can_be_explained && !was_explained
             ? next_step{report.design.points.size() > 1
                             ? "Test by experiment what limits that point"
                             : "Test the cause by experiment",
                         with_flag(command, "--explain")}
             : next_step{};
}

}  // namespace cotenant::analysis
