#pragma once

#include <string>

namespace cotenant::launcher {

/// Writes a line to standard error. A closed stream is no reason to stop measuring.
void print_message(const std::string& line);

}  // namespace cotenant::launcher
