#pragma once

#include <functional>

#include "launcher/commands/cli/options.hpp"
#include "launcher/supervision/worker_launcher.hpp"

namespace cotenant {

/// Throws input_error now for an output that could not be written after all the measuring.
void check_outputs(const options& given);

/// What all measuring commands do with their plan: starts its results file, lets `measure` add to
/// that, and prints the report, even of a run that was cut short. The rig is given up before the
/// printing. `measure` returns false if something other than a trial failed. Gives the exit status.
int measure_and_report(std::unique_ptr<rig> machine, const results& planned, const options& given,
                       const std::function<bool(rig&, journal&)>& measure);

}  // namespace cotenant
