#pragma once

#include "launcher/commands/cli/options.hpp"
#include "launcher/supervision/worker_launcher.hpp"

namespace cotenant::launcher {

/// The header, points and comparisons of a measuring command on this machine. Points that cannot
/// run here carry their reason; if none can, that is thrown as input_error.
results plan_command(worker_launcher& launcher, const launcher::options& options);

}  // namespace cotenant::launcher
