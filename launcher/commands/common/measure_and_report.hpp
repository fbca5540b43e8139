#pragma once

#include <functional>

#include "launcher/commands/common/shared_options.hpp"
#include "launcher/procedures/run_context.hpp"
#include "launcher/supervision/worker_launcher.hpp"

namespace cotenant::launcher {

/// Throws input_error now for an output that could not be written after all the measuring.
void check_outputs(const measuring_options& options);

/// What all measuring commands do with their plan: starts its results file, lets `measure` add to
/// that, and prints the report, even of a run that was cut short. The worker launcher is given up
/// before the printing. `measure` returns false if something other than a trial failed. Gives the
/// exit status.
int measure_and_report(std::unique_ptr<worker_launcher> launcher, const results& planned,
                       const measuring_options& options,
                       const std::function<bool(const run_context&)>& measure);

}  // namespace cotenant::launcher
