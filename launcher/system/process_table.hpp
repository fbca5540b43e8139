#pragma once

#include <vector>

namespace cotenant {

std::vector<int> children_of(int pid);

/// False for a zombie too.
bool is_running(int pid);

}  // namespace cotenant
