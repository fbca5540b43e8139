#pragma once

#include <memory>

#include "launcher/commands/common/shared_options.hpp"
#include "launcher/supervision/worker_launcher.hpp"

namespace cotenant::launcher {

/// For this machine, or with `--like` for the one that measured that file.
std::unique_ptr<worker_launcher> launcher_for(const measuring_options& options);

/// A study with the options laid over it. Throws input_error.
study study_of(study plan, const measuring_options& options, inventory& devices);

/// The header, points and comparisons of a measuring command on this machine. Points that cannot
/// run here carry their reason; if none can, that is thrown as input_error.
results plan_command(worker_launcher& launcher, const study& base,
                     const measuring_options& options);

}  // namespace cotenant::launcher
