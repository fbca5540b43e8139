#include <fmt/format.h>

#include "analysis/report/sections/setup.hpp"
#include "launcher/cluster/device_claim.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/commands/common/measure_and_report.hpp"
#include "launcher/commands/common/planning.hpp"
#include "launcher/endings.hpp"
#include "launcher/procedures/experiments.hpp"
#include "launcher/procedures/probing.hpp"
#include "launcher/procedures/progress.hpp"
#include "launcher/procedures/sweep.hpp"
#include "launcher/procedures/tracing.hpp"
#include "launcher/supervision/time_estimates.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::launcher {
namespace {

void print_plan(const results& planned, const launcher::options& options) {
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
  for (std::size_t index = 0; const point& each : planned.points) {
    const bool has_pilot = each.scenario.common.target_ci_percent.has_value();
    const int count = each.refusal ? 0 : each.repeats + (has_pilot ? pilot_trials : 0);
    const nanoseconds time = count * expected_trial_time(each.scenario);
    auto& cells = points.rows.emplace_back(
        std::vector{each.role == point_role::main ? std::to_string(index)
                                                  : each.scenario.tenants.front().name + " alone"});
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
      "Plan",
      fmt::format("{}, {}{}, about {}", counted(std::ssize(planned.points), "point"),
                  piloted ? "at least " : "", counted(trials, "trial"), rough_time_text(total)));
  print_document({.title = planned.runs.front().title, .blocks = {facts, points}},
                 {{"points", listed}, {"expected_s", to_seconds(total)}}, options.output);
}

/// Whether this is a rank of a job, and nothing names the device that it is to use.
bool takes_any_gpu(const results& planned, const launcher::options& options) {
  const auto& devices = planned.runs.front().machine.devices;
  return options.part && options.part->from_job && devices.size() == 1 &&
         devices.front().index == 0 && options.choices.find("devices") == nullptr;
}

bool measure_plan(worker_launcher& launcher, launcher::journal& journal,
                  const launcher::options& options) {
  const auto points = analysis::design_of(journal.contents()).points;
  const run_header& header = journal.contents().runs.front();
  if (points.empty()) {
    print_message(
        "launcher: the study has fewer groups of points than parts, and none is left for this one");
    return true;
  }
  const auto claims = header.part ? claim_devices(launcher, header.machine.devices)
                                  : std::vector<ipc::descriptor>{};
  if (!options.no_probe) {
    probe_for_points(launcher, journal, points);
  }
  std::vector<std::size_t> with_baselines = points;
  for (std::size_t index = 0; const point& each : journal.contents().points) {
    if (each.role == point_role::alone) {
      with_baselines.push_back(index);
    }
    ++index;
  }
  measure_points(launcher, journal, with_baselines, options.quiet);
  if (options.explain) {
    explain_points(launcher, journal, options.quiet);
  }
  return !options.trace_file || trace_points(launcher, journal);
}

}  // namespace

int measure_command(const launcher::options& options) {
  check_outputs(options);
  auto launcher = std::make_unique<worker_launcher>();
  results planned = plan_command(*launcher, options);
  if (takes_any_gpu(planned, options) &&
      keep_to_own_gpu(launcher->devices()
                          .status_of(planned.runs.front().machine.devices.front().backend)
                          .devices,
                      options.part.value_or(part_request{}).local_rank)) {
    launcher.reset();  // it has listed the devices, and holds the signals
    launcher = std::make_unique<worker_launcher>();
    planned = plan_command(*launcher, options);
  }
  if (options.trace_file) {
    check_traceable(planned);
  }
  if (options.dry_run) {
    print_plan(planned, options);
    return exit_done;
  }
  return measure_and_report(std::move(launcher), planned, options,
                            [&](worker_launcher& here, launcher::journal& journal) {
                              return measure_plan(here, journal, options);
                            });
}

}  // namespace cotenant::launcher
