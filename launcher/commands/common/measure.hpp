#pragma once

#include "launcher/commands/common/shared_options.hpp"

namespace cotenant::launcher {

/// What `run`, `compare` and `study` do, which differ only in the study that they start from: lays
/// the options over it, and measures and reports it, or prints its plan. Returns the exit status.
int measure_study(const study& base, const measuring_options& options);

}  // namespace cotenant::launcher
