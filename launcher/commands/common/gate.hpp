#pragma once

#include "analysis/report/report.hpp"
#include "launcher/commands/cli/options.hpp"

namespace cotenant {

/// Says why if --fail-if-slower was given and is missed.
bool passes_gate(const report& analysed, const options& given);

}  // namespace cotenant
