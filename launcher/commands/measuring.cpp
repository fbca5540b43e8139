#include "launcher/commands/measuring.hpp"

#include <fmt/format.h>

#include "analysis/printers/printers.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/endings.hpp"
#include "launcher/running/progress.hpp"
#include "launcher/storage/output_file.hpp"

namespace cotenant {
namespace {

void announce_file(rig& machine, const journal& record, const options& given) {
  if (record.path().empty()) {
    return;
  }
  const auto& points = record.contents().points;
  const bool has_trials =
      std::ranges::any_of(points, [](const point& each) { return !each.trials.empty(); });
  tell(fmt::format("{}Saving results to {}",
                   given.saving.resume && !has_trials ? "There is nothing to resume. " : "",
                   record.path()));
  if (given.choices.find("command") != nullptr ||
      std::ranges::any_of(points, [](const point& each) { return each.whole.has_program(); })) {
    machine.log_to(record.path() + ".log");
    tell(fmt::format("The programs' output goes to {}.log", record.path()));
  }
}

/// The exit status if it was cut short.
std::optional<int> until_stopped(const std::function<bool()>& measure) {
  try {
    return measure() ? std::nullopt : std::optional<int>{exit_failed};
  } catch (const interrupted& stop) {
    tell(fmt::format("launcher: stopped by {}", signal_name(stop.signal())));
    return exit_signal_base + stop.signal();
  } catch (const std::system_error& error) {
    tell(fmt::format("launcher: {}", error.what()));
    return exit_failed;
  }
}

bool misses_target(const point_summary& summary) {
  for (std::size_t tenant = 0; summary.measured() && tenant < summary.tenants.size(); ++tenant) {
    if (summary.source->whole.tenants[tenant].values.slo_p99 &&
        summary.tenants[tenant].target_met != true) {
      return true;
    }
  }
  return false;
}

int status_of(const report& analysed, const options& given) {
  // A search may try what cannot run, and start from what misses its target.
  if (std::ranges::any_of(analysed.points, [](const point_summary& each) {
        return each.status == point_status::failed && each.source->role != point_role::candidate;
      })) {
    return exit_failed;
  }
  const auto judged = analysed.tunings.empty() ? analysed.shape.points
                                               : std::vector{analysed.tunings.front().recommended};
  return passes_gate(analysed, given) &&
                 std::ranges::none_of(
                     judged,
                     [&](std::size_t index) { return misses_target(analysed.points[index]); })
             ? exit_done
             : exit_gate_missed;
}

}  // namespace

void check_outputs(const options& given) {
  check_output(given.output);
  if (given.trace_file) {
    check_writable("trace", *given.trace_file, given.output.overwrite);
  }
}

int measure_and_report(std::unique_ptr<rig> machine, const results& planned, const options& given,
                       const std::function<bool(rig&, journal&)>& measure) {
  journal record{planned, given.saving};
  announce_file(*machine, record, given);
  const auto cut_short = until_stopped([&] { return measure(*machine, record); });
  machine.reset();

  const report analysed = analyse(record.contents());
  if (cut_short && !record.path().empty()) {
    tell(fmt::format("Finished trials are in {}{}.", record.path(),
                     given.command == command_kind::tune
                         ? ""
                         : "; the same command with --resume runs the rest"));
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
  return status_of(analysed, given);
}

}  // namespace cotenant
