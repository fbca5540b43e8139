#include "launcher/commands/common/measure_and_report.hpp"

#include <fmt/format.h>

#include "analysis/report/printers/printers.hpp"
#include "launcher/commands/common/gate.hpp"
#include "launcher/commands/output/output_file.hpp"
#include "launcher/endings.hpp"
#include "launcher/storage/part_paths.hpp"
#include "launcher/system/files.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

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

/// A resumed run replaces the outputs that its first command named, and no other file.
void check_resumed_outputs(const options& given, const std::vector<std::string>& first_command) {
  for (const auto& [flag, path] : {std::pair{"out", given.output.file},
                                   {"trace", given.trace_file},
                                   {"figures", given.output.figures_folder}}) {
    const auto names_it = [&, target = path](const std::string& word) {
      const std::string named = word.starts_with("--") ? word.substr(word.find('=') + 1) : word;
      return target ==
             (given.part && given.part->from_job ? path_for_part(named, given.part->part) : named);
    };
    if (std::error_code absent;
        path && std::ranges::none_of(first_command, names_it) &&
        (std::filesystem::is_regular_file(*path, absent) || !entries_of(*path).empty())) {
      throw input_error(fmt::format(
          "{}: {} exists, and the run that is resumed did not write it; name another, or remove it",
          flag, in_quotes(*path)));
    }
  }
}

/// The exit status if it was cut short.
std::optional<int> until_stopped(const std::function<bool()>& measure) {
  try {
    return measure() ? std::nullopt : std::optional<int>{exit_failed};
  } catch (const interrupted& stop) {
    tell(fmt::format("launcher: stopped by {}", signal_name(stop.signal())));
    return exit_signal_base + stop.signal();
  } catch (const trial_failure& failure) {
    tell(fmt::format("launcher: {}", failure.what()));
    return exit_failed;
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
  if (given.saving.resume) {
    const run_header& stored = record.contents().runs.front();
    check_resumed_outputs(
        given, stored.id == planned.runs.front().id ? std::vector<std::string>{} : stored.command);
  }
  announce_file(*machine, record, given);
  const auto cut_short = until_stopped([&] { return measure(*machine, record); });
  machine.reset();

  const report analysed = analyse(record.contents());
  if (cut_short && !record.path().empty()) {
    tell(fmt::format(
        "Finished trials are in {}{}.", record.path(),
        !given.saving.can_resume ? "" : "; the same command with --resume runs the rest"));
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
