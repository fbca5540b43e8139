#pragma once

#include <vector>

#include "model/support/unit_set.hpp"

namespace cotenant::ipc {

/// The CPUs that the calling thread may run on, in ascending order.
std::vector<int> allowed_cpus();

/// Threads that it starts afterwards inherit the confinement.
void confine_this_thread(const std::vector<int>& cpus);
/// The same, but it allocates nothing. False on failure, with errno set.
bool try_to_confine_this_thread(const std::vector<int>& cpus);

/// On the host, unit i of a mask is the i-th of the CPUs allowed.
std::vector<int> cpus_for(const unit_set& units, const std::vector<int>& allowed);

int current_cpu();

}  // namespace cotenant::ipc
