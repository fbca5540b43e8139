#pragma once

#include <string_view>

namespace cotenant::launcher {

/// The supervisor's first line of output starts with this, and goes on with the pipe directory.
constexpr std::string_view mps_ready_prefix = "ready ";

/// The main function of the process that owns a private MPS daemon. When its standard input closes,
/// as it does however the launcher ends, it takes everything down in the documented order.
int mps_supervisor_main();

}  // namespace cotenant::launcher
