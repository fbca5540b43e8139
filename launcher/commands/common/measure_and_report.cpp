#include <algorithm>

#include <fmt/format.h>

#include "analysis/report/printers/printers.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "launcher/commands/output/output.hpp"
#include "launcher/endings.hpp"
#include "launcher/system/files.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

void announce_file(worker_launcher& launcher, const launcher::journal& journal,
                   const measuring_options& options) {
  if (journal.path().empty()) {
    return;
  }
  const auto& points = journal.contents().points;
  const bool has_trials =
      std::ranges::any_of(points, [](const point& each) { return !each.trials.empty(); });
  print_message(fmt::format(
      "{}Saving results to {}",
      options.saving.resume && !has_trials ? "There is nothing to resume. " : "", journal.path()));
  launcher.log_to(journal.path() + ".log");
}

/// The paths that a command line gives a flag, with the names that they have in this part.
std::vector<std::string> paths_of_flag(const std::vector<std::string>& words,
                                       const std::string& name, const measuring_options& options) {
  std::vector<std::string> paths;
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    if (word->starts_with("--" + name + '=')) {
      paths.push_back(options.own_path(word->substr(word->find('=') + 1)));
    } else if (*word == "--" + name && word + 1 != words.end()) {
      paths.push_back(options.own_path(*++word));
    }
  }
  return paths;
}

/// A resumed run replaces the outputs that its first command named, and no other file.
void check_resumed_outputs(const measuring_options& options,
                           const std::vector<std::string>& first_command) {
  std::vector<std::pair<std::string, destination>> outputs{
      {"trace", options.timeline_file}, {"figures", options.output.charts_folder}};
  for (const destination& file : options.output.destinations) {
    outputs.emplace_back("out", file);
  }
  for (const auto& [flag, path] : outputs) {
    if (std::error_code absent;
        path && std::ranges::count(paths_of_flag(first_command, flag, options), *path) == 0 &&
        (std::filesystem::is_regular_file(*path, absent) || !entries_of(*path).empty())) {
      throw input_error(
          fmt::format("{}: {} exists, and the command that began the run did not name it; name "
                      "another, or remove it",
                      flag, in_quotes(*path)));
    }
  }
}

/// Checks the outputs of a run with --resume. If they are refused, a results file that this command
/// has just created is removed. Its header names those outputs, so a second attempt could otherwise
/// replace them.
void check_resumed_run(const measuring_options& options, const launcher::journal& journal,
                       const run_header& planned) {
  const run_header& stored = journal.contents().runs.front();
  const bool is_new = stored.id == planned.id;
  try {
    check_resumed_outputs(options, is_new ? std::vector<std::string>{} : stored.command);
  } catch (const input_error&) {
    if (is_new && std::filesystem::is_regular_file(journal.path())) {
      std::filesystem::remove(journal.path());
    }
    throw;
  }
}

/// Runs `measure`. Returns an exit status if it failed or was interrupted.
std::optional<int> until_stopped(const std::function<bool()>& measure) {
  try {
    return measure() ? std::nullopt : std::optional<int>{exit_failed};
  } catch (const interrupted& stop) {
    complain("stopped by {}", ipc::signal_name(stop.signal()));
    return exit_signal_base + stop.signal();
  } catch (const trial_failure& failure) {
    complain("{}", failure.what());
  } catch (const std::system_error& error) {
    complain("{}", error.what());
  }
  return exit_failed;
}

int status_of(const analysis::report& report, const measuring_options& options) {
  // A failed candidate does not count, because a search may try settings that cannot run.
  if (std::ranges::any_of(report.points, [](const analysis::point_summary& each) {
        return each.status == analysis::point_status::failed &&
               each.source->role != point_role::candidate;
      })) {
    return exit_failed;
  }
  const std::vector<std::size_t> points = report.measured_points();
  const run_header& run = report.source->runs.front();
  // One part of a study may hold only the points that are expected to miss.
  const bool has_every_point = !run.part || run.part->whole_study || run.part->count == 1;
  exit_status status = exit_done;
  exit_status best = has_every_point && !points.empty() ? exit_gate_missed : exit_done;
  for (const std::size_t index : points) {
    const exit_status own = status_for(report.points[index].targets_met());
    status = worse_of(status, own);
    best = worse_of(best, own) == own ? best : own;
  }
  status = run.expects_misses ? best : status;
  // A search answers for its winner alone.
  status = report.tunings.empty() ? status : exit_done;
  for (const analysis::tuning_outcome& each : report.tunings) {
    const auto& tenants = report.source->points[each.recommended].scenario.tenants;
    // With several tenants, each must also keep up with its rate, even without a target.
    const bool has_needs = tenants.size() > 1 || tenants.front().settings.has_target();
    if (has_needs) {
      status = worse_of(status, status_for(analysis::meets_needs(report.points[each.recommended])));
    }
  }
  return worse_of(gate_status(report, options), status);
}

}  // namespace

void check_outputs(const measuring_options& options) {
  check_output(options.output);
  if (options.timeline_file) {
    check_writable("trace", *options.timeline_file, options.output.overwrite);
  }
}

int measure_and_report(std::unique_ptr<worker_launcher> launcher, const results& planned,
                       const measuring_options& options,
                       const std::function<bool(const run_context&)>& measure) {
  launcher::journal journal{planned, options.saving};
  if (options.saving.resume && !options.saving.overwrite) {
    check_resumed_run(options, journal, planned.runs.front());
  }
  announce_file(*launcher, journal, options);
  const auto cut_short = until_stopped([&] {
    return measure({.launcher = *launcher,
                    .journal = journal,
                    .quiet = options.quiet,
                    .keeps_timelines = options.timeline_file.has_value()});
  });
  launcher.reset();

  const analysis::report report = analysis::analyse(journal.contents());
  if (cut_short && !journal.path().empty() && options.saving.can_resume) {
    print_message(
        fmt::format("Finished trials are in {}; the same command with --resume runs the rest.",
                    journal.path()));
  }
  if (!cut_short || std::ranges::any_of(report.points, &analysis::point_summary::measured)) {
    print_report(report, options.output);
  }
  if (cut_short) {
    return *cut_short;
  }
  if (options.timeline_file) {
    write_output(options.timeline_file,
                 [&](std::ostream& out) { analysis::write_chrome_trace(out, report); });
  }
  return status_of(report, options);
}

}  // namespace cotenant::launcher
