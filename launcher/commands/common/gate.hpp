#pragma once

#include "analysis/report/report.hpp"
#include "launcher/commands/cli/options.hpp"

namespace cotenant::launcher {

/// Says why if --fail-if-slower was given and is missed.
bool passes_gate(const analysis::report& report, const launcher::options& options);

}  // namespace cotenant::launcher
