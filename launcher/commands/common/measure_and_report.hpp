#pragma once

#include <functional>

#include "launcher/commands/cli/options.hpp"
#include "launcher/supervision/worker_launcher.hpp"

namespace cotenant::launcher {

/// Throws input_error now for an output that could not be written after all the measuring.
void check_outputs(const launcher::options& options);

/// What all measuring commands do with their plan: starts its results file, lets `measure` add to
/// that, and prints the report, even of a run that was cut short. The worker launcher is given up
/// before the printing. `measure` returns false if something other than a trial failed. Gives the
/// exit status.
int measure_and_report(std::unique_ptr<worker_launcher> launcher, const results& planned,
                       const launcher::options& options,
                       const std::function<bool(worker_launcher&, journal&)>& measure);

}  // namespace cotenant::launcher
