#pragma once

// Documents that the build writes from the table of commands.

#include <string>

namespace cotenant::launcher {

/// In roff.
std::string manual_page();
std::string bash_completion();

}  // namespace cotenant::launcher
