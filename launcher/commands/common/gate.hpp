#pragma once

#include "analysis/report/report.hpp"
#include "launcher/commands/common/shared_options.hpp"

namespace cotenant::launcher {

/// Says why if --fail-if-slower was given and is missed.
bool passes_gate(const analysis::report& report, const measuring_options& options);

}  // namespace cotenant::launcher
