#pragma once

#include "launcher/commands/output/output.hpp"
#include "model/results/results.hpp"

namespace cotenant::launcher {

/// Lists a plan's points, with the time that they are expected to take.
void print_plan(const results& planned, const output_options& output);

}  // namespace cotenant::launcher
