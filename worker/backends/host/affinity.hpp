#pragma once

#include <vector>

namespace cotenant {

/// The CPUs that the calling thread may run on, in ascending order.
std::vector<int> allowed_cpus();

/// Threads that it starts afterwards inherit the confinement.
void confine_this_thread(const std::vector<int>& cpus);

int current_cpu();

}  // namespace cotenant
