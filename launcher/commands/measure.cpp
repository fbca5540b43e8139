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

namespace cotenant {
namespace {

void print_plan(const results& planned, const options& given) {
  const report analysed = analyse(planned);
  table points{.columns = {{"point"}}};
  for (const dimension& each : analysed.shape.varying) {
    points.columns.push_back({each.name, false});
  }
  points.columns.insert(points.columns.end(), {{"trials"}, {"expected time", false}});

  json listed = json::array();
  nanoseconds total{};
  std::int64_t trials = 0;
  bool piloted = false;
  for (std::size_t index = 0; const point& each : planned.points) {
    const bool has_pilot = each.whole.common().target_ci_percent.has_value();
    const int count = each.refusal ? 0 : each.repeats + (has_pilot ? pilot_trials : 0);
    const nanoseconds time = count * expected_trial_time(each.whole);
    auto& cells = points.rows.emplace_back(
        std::vector{each.role == point_role::main ? std::to_string(index)
                                                  : each.whole.tenants.front().name + " alone"});
    for (const dimension& axis : analysed.shape.varying) {
      cells.push_back(each.role == point_role::main ? axis.values[index] : "-");
    }
    cells.insert(cells.end(), {std::to_string(count),
                               each.refusal ? "refused: " + *each.refusal : rough_time_text(time)});
    listed.push_back({{"case", each.case_name},
                      {"settings", each.whole.common()},
                      {"trials", count},
                      {"refusal", as_json(each.refusal)}});
    total += time;
    trials += count;
    piloted |= has_pilot;
    ++index;
  }
  fact_list facts = setup_facts(analysed);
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
                 {{"points", listed}, {"expected_s", to_seconds(total)}}, given.output);
}

/// Whether this is a rank of a job, and nothing names the device that it is to use.
bool takes_any_gpu(const results& planned, const options& given) {
  const auto& devices = planned.runs.front().machine.devices;
  return given.part && given.part->from_job && devices.size() == 1 && devices.front().index == 0 &&
         given.choices.find("devices") == nullptr;
}

bool measure_plan(rig& machine, journal& record, const options& given) {
  const auto points = design_of(record.contents()).points;
  const run_header& header = record.contents().runs.front();
  if (points.empty()) {
    tell(
        "launcher: the study has fewer groups of points than parts, and none is left for this one");
    return true;
  }
  const auto claims =
      header.part ? claim_devices(machine, header.machine.devices) : std::vector<descriptor>{};
  if (!given.no_probe) {
    probe_for_points(machine, record, points);
  }
  std::vector<std::size_t> with_baselines = points;
  for (std::size_t index = 0; const point& each : record.contents().points) {
    if (each.role == point_role::alone) {
      with_baselines.push_back(index);
    }
    ++index;
  }
  measure_points(machine, record, with_baselines, given.quiet);
  if (given.explain) {
    explain_points(machine, record, given.quiet);
  }
  return !given.trace_file || trace_points(machine, record);
}

}  // namespace

int measure_command(const options& given) {
  check_outputs(given);
  auto machine = std::make_unique<rig>();
  results planned = plan_command(*machine, given);
  if (takes_any_gpu(planned, given) &&
      keep_to_own_gpu(machine->devices()
                          .status_of(planned.runs.front().machine.devices.front().backend)
                          .devices,
                      given.part.value_or(part_request{}).local_rank)) {
    machine.reset();  // it has listed the devices, and holds the signals
    machine = std::make_unique<rig>();
    planned = plan_command(*machine, given);
  }
  if (given.trace_file) {
    check_traceable(planned);
  }
  if (given.dry_run) {
    print_plan(planned, given);
    return exit_done;
  }
  return measure_and_report(std::move(machine), planned, given, [&](rig& here, journal& record) {
    return measure_plan(here, record, given);
  });
}

}  // namespace cotenant
