#pragma once

#include "launcher/commands/common/option_groups.hpp"
#include "launcher/supervision/worker_launcher.hpp"

namespace cotenant::launcher {

/// The header, points and comparisons of a measuring command on this machine. Points that cannot
/// run here carry their reason; if none can, that is thrown as input_error.
results plan_command(worker_launcher& launcher, const study& base,
                     const measuring_options& options);

}  // namespace cotenant::launcher
