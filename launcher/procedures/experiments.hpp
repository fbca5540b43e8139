#pragma once

#include "launcher/storage/journal.hpp"
#include "launcher/supervision/worker_launcher.hpp"

namespace cotenant {

/// --explain: runs each suspect's remedy, interleaved with a fresh run of the unchanged point.
void explain_points(rig& machine, journal& record, bool quiet);

}  // namespace cotenant
