#include "launcher/commands/common/dry_run.hpp"

#include <cstdint>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "analysis/report/sections/setup.hpp"
#include "launcher/procedures/progress.hpp"
#include "launcher/procedures/sweep.hpp"
#include "launcher/supervision/time_estimates.hpp"
#include "model/support/json.hpp"
#include "workloads/scenarios.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::launcher {

void print_plan(const results& planned, const output_options& output) {
  const analysis::report report = analysis::analyse(planned);
  analysis::table points{.columns = {{"point"}}};
  for (const analysis::dimension& each : report.design.varying) {
    points.columns.push_back({each.name, false});
  }
  points.columns.insert(points.columns.end(), {{"trials"}, {"expected time", false}});

  json listed = json::array();
  nanoseconds total{};
  std::int64_t trials = 0;
  bool piloted = false;
  bool has_jobs = false;
  for (std::size_t index = 0; const point& each : planned.points) {
    const bool has_pilot = each.scenario.common.target_ci_percent.has_value();
    const int count = each.refusal ? 0 : each.repeats + (has_pilot ? pilot_trials : 0);
    const nanoseconds time = count * expected_trial_time(each.scenario);
    auto& cells = points.rows.emplace_back(
        std::vector{each.role == point_role::main ? std::to_string(index)
                                                  : analysis::baseline_name(each.scenario)});
    for (const analysis::dimension& axis : report.design.varying) {
      cells.push_back(each.role == point_role::main ? axis.values[index] : "-");
    }
    cells.insert(cells.end(), {std::to_string(count),
                               each.refusal ? "refused: " + *each.refusal : rough_time_text(time)});
    listed.push_back({{"case", each.case_name},
                      {"settings", workloads::settings_json(each.scenario.settings_of(0))},
                      {"trials", count},
                      {"refusal", as_json(each.refusal)}});
    total += time;
    trials += count;
    piloted |= has_pilot;
    has_jobs |= workloads::has_open_ended_window(each.scenario);
    ++index;
  }
  analysis::fact_list facts = analysis::setup_facts(report);
  std::erase_if(facts.items, [](const auto& fact) { return fact.first == "Trials"; });
  if (const auto& part = planned.runs.front().part) {
    facts.items.emplace_back(
        "Part", fmt::format("{} of {}{}", part->number, part->count,
                            planned.points.empty() ? ", for which no point is left" : ""));
  }
  facts.items.emplace_back(
      "Plan", fmt::format("{}, {}{}, about {}{}", counted(std::ssize(planned.points), "point"),
                          piloted ? "at least " : "", counted(trials, "trial"),
                          rough_time_text(total), has_jobs ? " and the runs of the jobs" : ""));
  print_document({.title = planned.runs.front().title, .blocks = {facts, points}},
                 {{"points", listed}, {"expected_s", to_seconds(total)}}, output);
}

}  // namespace cotenant::launcher
