#pragma once

// The steps that the measuring commands share: plan, measure, report, and choose an exit status.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "analysis/report/report.hpp"
#include "launcher/commands/common/shared_options.hpp"
#include "launcher/endings.hpp"
#include "launcher/procedures/procedures.hpp"
#include "launcher/supervision/worker_launcher.hpp"

namespace cotenant::launcher {

/// The whole of `run`, `compare` and `study`, which differ only in their base study. It applies the
/// options, and then measures and reports, or prints the plan. Returns the exit status.
int measure_study(const study& base, const measuring_options& options);

/// A launcher for this machine or, with `--like`, for the machine that measured that file.
std::unique_ptr<worker_launcher> launcher_for(const measuring_options& options);

/// A study with the options laid over it. Throws input_error.
study study_of(study plan, const measuring_options& options, inventory& devices);

/// Gives a run its identity, its time, its command line and the title that the options name.
void stamp_header(run_header& header, const measuring_options& options,
                  const tenant_inputs& inputs);

/// The header, points and comparisons of a measuring command on this machine. Points that cannot
/// run here carry their reason; if none can, that is thrown as input_error.
results plan_command(worker_launcher& launcher, const study& base,
                     const measuring_options& options);

/// Lists a plan's points, with the time that they are expected to take.
void print_plan(const results& planned, planner& machine, const measuring_options& options);

/// Says where a search starts, what it may change, and how long it may take. `starts` is the number
/// of times that it is expected to start its workers.
void print_search_plan(results planned, const std::vector<std::string>& searched,
                       nanoseconds budget, int starts, const measuring_options& options);

/// The files that the tenants read, or that their commands name.
std::vector<std::string> inputs_of(const results& planned);

/// Says what is not used of the tenants' files, while there is still time to stop the run.
void announce_inputs(const results& planned);

/// Throws input_error now for an output that could not be written after all the measuring.
void check_outputs(const measuring_options& options);

/// Starts the plan's results file, lets `measure` add to it, and prints the report, even of a run
/// that was cut short. The launcher is destroyed before the printing. `measure` returns false if
/// something other than a trial failed. Returns the exit status.
int measure_and_report(std::unique_ptr<worker_launcher> launcher, const results& planned,
                       const measuring_options& options,
                       const std::function<bool(const run_context&)>& measure);

/// The verdict of --fail-if-slower, if that was given. It prints what failed or is undecided.
exit_status gate_status(const analysis::report& report);

}  // namespace cotenant::launcher
