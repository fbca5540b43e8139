#pragma once

#include "launcher/storage/journal.hpp"
#include "launcher/supervision/worker_launcher.hpp"

namespace cotenant::launcher {

/// --explain: runs each suspect's remedy, interleaved with a fresh run of the unchanged point.
void explain_points(worker_launcher& launcher, launcher::journal& journal, bool quiet);

}  // namespace cotenant::launcher
