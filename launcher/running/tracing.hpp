#pragma once

#include "launcher/running/rig.hpp"
#include "launcher/storage/journal.hpp"

namespace cotenant {

/// More timelines than this are of no use in one viewer.
constexpr std::size_t most_traced_points = 16;

/// --trace: records one short, uncounted trial of each measured point. False if one failed.
bool trace_points(rig& machine, journal& record);

}  // namespace cotenant
