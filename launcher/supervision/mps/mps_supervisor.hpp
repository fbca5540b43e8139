#pragma once

#include <string_view>

namespace cotenant {

/// The keeper's first line of output starts with this, and goes on with the pipe directory.
constexpr std::string_view keeper_ready = "ready ";

/// The main function of the process that owns a private MPS daemon. When its standard input closes,
/// as it does however the launcher ends, it takes everything down in the documented order.
int keeper_main();

}  // namespace cotenant
