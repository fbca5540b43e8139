#pragma once

#include <string>

namespace cotenant {

/// Writes a line to standard error. A closed stream is no reason to stop measuring.
void tell(const std::string& line);

}  // namespace cotenant
