#pragma once

#include "launcher/running/rig.hpp"
#include "launcher/storage/journal.hpp"

namespace cotenant {

/// --explain: runs each suspect's remedy, interleaved with a fresh run of the unchanged point.
void explain_points(rig& machine, journal& record, bool quiet);

}  // namespace cotenant
