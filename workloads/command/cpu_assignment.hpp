#pragma once

#include "model/scenario/scenario.hpp"

namespace cotenant::workloads::command {

/// The CPUs that `cpus` gives one worker, out of those allowed. Empty for all. `split` divides
/// those that no tenant lists. Throws input_error if they are not to be had.
std::vector<int> assigned_cpus(const model::scenario& scenario, std::size_t tenant, int rank,
                               const std::vector<int>& allowed);

}  // namespace cotenant::workloads::command
