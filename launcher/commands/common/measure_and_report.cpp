#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "analysis/causes/cautions.hpp"
#include "analysis/lists.hpp"
#include "analysis/report/decision/decision.hpp"
#include "analysis/report/printers/printers.hpp"
#include "analysis/report/wording/wording.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "launcher/commands/output/drawing.hpp"
#include "launcher/commands/output/output.hpp"
#include "launcher/endings.hpp"
#include "launcher/storage/records.hpp"
#include "launcher/system/files.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/checksum.hpp"
#include "model/support/error.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"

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

/// The files of this command's reports that exist.
std::vector<std::string> existing_outputs(const measuring_options& options) {
  std::vector<std::string> paths{options.timeline_file.value_or("")};
  for (const destination& file : options.output.destinations) {
    paths.push_back(file.value_or(""));
  }
  std::ranges::move(charts_in(options.output.charts_folder.value_or("")),
                    std::back_inserter(paths));
  std::erase_if(paths, [](const std::string& path) {
    std::error_code absent;
    return path.starts_with("/dev/") || !std::filesystem::is_regular_file(path, absent);
  });
  return paths;
}

/// A resumed run replaces only what it wrote itself, and only if nobody has changed it.
void check_resumed_outputs(const measuring_options& options, const launcher::journal& journal,
                           const run_header& planned) {
  const run_header& stored = journal.contents().runs.front();
  for (const std::string& path : existing_outputs(options)) {
    if (stored.outputs.contains(checksum_of_file(path))) {
      continue;
    }
    if (stored.id == planned.id && std::filesystem::is_regular_file(journal.path())) {
      std::filesystem::remove(journal.path());  // this command has just created it
    }
    throw input_error(fmt::format(
        "resume: {} has been edited, or was not written by this run; move it away, or name another",
        in_quotes(path)));
  }
}

void note_outputs(launcher::journal& journal, const measuring_options& options) {
  std::vector<std::string> checksums =
      analysis::mapped(existing_outputs(options), checksum_of_file);
  std::erase_if(checksums, [&](const std::string& each) {
    return journal.contents().runs.front().outputs.contains(each);
  });
  if (!checksums.empty()) {
    journal.add(outputs_record(checksums));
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

/// A search may try settings that cannot run. So a failed candidate does not count, and nor does a
/// winner in whose place another is recommended.
bool fails_the_command(const analysis::report& report, std::size_t index) {
  const point& own = *report.points[index].source;
  const bool is_replaced =
      std::ranges::any_of(report.tunings, [&](const analysis::tuning_outcome& each) {
        return own.role == point_role::main && !each.gain && each.recommended != index &&
               report.points[each.recommended].source->run == own.run;
      });
  return report.points[index].status == analysis::point_status::failed &&
         own.role != point_role::candidate && !is_replaced;
}

int status_of(const analysis::report& report) {
  for (std::size_t index = 0; index < report.points.size(); ++index) {
    if (fails_the_command(report, index)) {
      return exit_failed;
    }
  }
  if (report.gate) {
    return gate_status(report);
  }
  if (report.placement) {
    return status_for(report.placement->holds);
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
  return status;
}

}  // namespace

std::vector<std::string> inputs_of(const results& planned) {
  std::set<std::string> paths;
  for (const point& each : planned.points) {
    for (model::settings& settings : each.scenario.all_settings()) {
      paths.insert({settings.replay.value_or(""), settings.profile.value_or("")});
      workloads::change_program_texts(settings, [&](const auto& /*spec*/, const auto& pieces) {
        for (const std::string& piece : pieces) {
          paths.insert({piece, piece.substr(piece.find('=') + 1)});
        }
      });
    }
  }
  std::erase_if(paths, [](const std::string& path) {
    std::error_code absent;
    return !std::filesystem::is_regular_file(path, absent);
  });
  return {paths.begin(), paths.end()};
}

void announce_inputs(const results& planned) {
  std::set<std::string> said;
  for (const point& each : planned.points) {
    for (const tenant& one : each.scenario.tenants) {
      for (const caution& noted : analysis::input_cautions(one.settings)) {
        if (const auto [text, is_new] = said.insert(analysis::text_of(noted)); is_new) {
          print_message(*text);
        }
      }
    }
  }
}

exit_status gate_status(const analysis::report& report) {
  if (!report.gate) {
    return exit_done;
  }
  for (const analysis::gate_miss& each : report.gate->misses) {
    complain("{}a loss of {:g}% is not ruled out: {}",
             each.is_proven ? "" : "too few trials to tell; ", report.gate->tolerated_loss * 100,
             analysis::miss_text(report, each));
  }
  return status_for(report.gate->passed());
}

void check_outputs(const measuring_options& options) {
  check_output(options.output);
  if (options.timeline_file) {
    check_writable("trace", *options.timeline_file, options.output.overwrite);
  }
}

int measure_and_report(std::unique_ptr<worker_launcher> launcher, const results& planned,
                       const measuring_options& options,
                       const std::function<bool(const run_context&)>& measure) {
  options.check_kept(inputs_of(planned));
  launcher::journal journal{planned, options.saving};
  if (options.saving.resume && !options.saving.overwrite) {
    check_resumed_outputs(options, journal, planned.runs.front());
  }
  announce_file(*launcher, journal, options);
  if (!options.quiet) {
    announce_inputs(planned);
  }
  const auto cut_short = until_stopped([&] {
    return measure({.launcher = *launcher,
                    .journal = journal,
                    .quiet = options.quiet,
                    .keeps_timelines = options.timeline_file.has_value()});
  });
  launcher.reset();

  const analysis::report report =
      analysis::analyse_with_gate(journal.contents(), options.tolerated_loss);
  if (cut_short && !journal.path().empty() && options.saving.can_resume) {
    print_message(
        fmt::format("Finished trials are in {}; the same command with --resume runs the rest.",
                    journal.path()));
  }
  const bool has_report =
      !cut_short || std::ranges::any_of(report.points, &analysis::point_summary::measured);
  if (has_report) {
    print_report(report, options.output);
  }
  if (options.timeline_file && !cut_short) {
    write_output(options.timeline_file,
                 [&](std::ostream& out) { analysis::write_chrome_trace(out, report); });
  }
  const int status = cut_short ? *cut_short : status_of(report);
  if (has_report) {
    note_outputs(journal, options);
  }
  return status;
}

}  // namespace cotenant::launcher
