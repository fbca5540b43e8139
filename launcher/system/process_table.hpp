#pragma once

#include <vector>

namespace cotenant::launcher {

std::vector<int> children_of(int pid);

/// True for the process itself too.
bool descends_from(int pid, int ancestor);

/// Whether a signal such as SIGSTOP has stopped it.
bool is_stopped(int pid);

/// False for a zombie too.
bool is_running(int pid);

}  // namespace cotenant::launcher
