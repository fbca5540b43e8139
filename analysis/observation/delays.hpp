#pragma once

#include <vector>

#include "analysis/observation/reader.hpp"

namespace cotenant::analysis {

/// Walks through each device's operations in order of time, and adds to every tenant how long its
/// work ran, and how long it was ready but did not run, by what was running instead.
void add_times_and_delays(const recording& recorded, const recording_setup& setup,
                          std::vector<tenant_observation>& tenants);

}  // namespace cotenant::analysis
