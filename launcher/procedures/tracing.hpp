#pragma once

#include "launcher/storage/journal.hpp"
#include "launcher/supervision/worker_launcher.hpp"

namespace cotenant::launcher {

/// Throws input_error for a plan that cannot be traced.
void check_traceable(const results& planned);

/// --trace: records one short, uncounted trial of each measured point. False if one failed.
bool trace_points(worker_launcher& launcher, launcher::journal& journal);

}  // namespace cotenant::launcher
