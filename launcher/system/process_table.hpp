#pragma once

#include <vector>

namespace cotenant::launcher {

std::vector<int> children_of(int pid);

/// True for the process itself too.
bool descends_from(int pid, int ancestor);

/// False for a zombie too.
bool is_running(int pid);

}  // namespace cotenant::launcher
