#include <fmt/format.h>

#include "analysis/layout/setup.hpp"
#include "analysis/printers/printers.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/commands/planning.hpp"
#include "launcher/endings.hpp"
#include "launcher/running/campaign.hpp"
#include "launcher/running/experiments.hpp"
#include "launcher/running/probing.hpp"
#include "launcher/running/progress.hpp"
#include "launcher/running/tracing.hpp"
#include "launcher/running/worker_setup.hpp"
#include "launcher/storage/output_file.hpp"
#include "model/json.hpp"
#include "model/text.hpp"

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
  facts.items.back() = {
      "Plan",
      fmt::format("{}, {}{}, about {}", counted(std::ssize(planned.points), "point"),
                  piloted ? "at least " : "", counted(trials, "trial"), rough_time_text(total))};
  print_document({.title = planned.runs.front().title, .blocks = {facts, points}},
                 {{"points", listed}, {"expected_s", to_seconds(total)}}, given.output);
}

/// Null unless it was cut short. What was measured is reported either way.
std::optional<int> measure_all(rig& machine, journal& record, const options& given) {
  try {
    const auto points = design_of(record.contents()).points;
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
    return given.trace_file && !trace_points(machine, record) ? std::optional<int>{exit_failed}
                                                              : std::nullopt;
  } catch (const interrupted& stop) {
    tell(fmt::format("launcher: stopped by {}", signal_name(stop.signal())));
    return exit_signal_base + stop.signal();
  } catch (const std::system_error& error) {
    tell(fmt::format("launcher: {}", error.what()));
    return exit_failed;
  }
}

}  // namespace

int measure_command(const options& given) {
  check_output(given.output);
  if (given.trace_file) {
    check_writable("trace", *given.trace_file, given.output.overwrite);
  }
  std::optional<journal> record;
  std::optional<int> cut_short;
  {
    rig machine;
    const results planned = plan_command(machine, given);
    if (given.trace_file) {
      check_traceable(planned);
    }
    if (given.dry_run) {
      print_plan(planned, given);
      return exit_done;
    }
    record.emplace(planned, given.saving);
    if (!record->path().empty()) {
      const bool has_trials = std::ranges::any_of(
          record->contents().points, [](const point& each) { return !each.trials.empty(); });
      tell(fmt::format("{}Saving results to {}",
                       given.saving.resume && !has_trials ? "There is nothing to resume. " : "",
                       record->path()));
    }
    const bool has_programs = std::ranges::any_of(
        planned.points, [](const point& each) { return each.whole.has_program(); });
    if (has_programs && !record->path().empty()) {
      machine.log_to(record->path() + ".log");
      tell(fmt::format("The programs' output goes to {}.log", record->path()));
    }
    cut_short = measure_all(machine, *record, given);
  }
  const report analysed = analyse(record->contents());
  if (cut_short && !record->path().empty()) {
    tell(fmt::format("Finished trials are in {}; the same command with --resume runs the rest.",
                     record->path()));
  }
  if (!cut_short || std::ranges::any_of(analysed.points, &point_summary::measured)) {
    print_report(analysed, given.output);
  }
  if (cut_short) {
    return *cut_short;
  }
  if (given.trace_file) {
    write_output(given.trace_file, [&](std::ostream& out) { write_chrome_trace(out, analysed); });
  }
  if (std::ranges::count(analysed.points, point_status::failed, &point_summary::status) != 0) {
    return exit_failed;
  }
  const auto misses_target = [&](std::size_t index) {
    const point_summary& summary = analysed.points[index];
    for (std::size_t tenant = 0; summary.measured() && tenant < summary.tenants.size(); ++tenant) {
      if (summary.source->whole.tenants[tenant].values.slo_p99 &&
          summary.tenants[tenant].target_met != true) {
        return true;
      }
    }
    return false;
  };
  return passes_gate(analysed, given) && std::ranges::none_of(analysed.shape.points, misses_target)
             ? exit_done
             : exit_gate_missed;
}

}  // namespace cotenant
