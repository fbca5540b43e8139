#pragma once

#include <optional>
#include <vector>

namespace cotenant::launcher {

/// Different TCP ports that are free on loopback at this moment. Throws std::system_error.
std::vector<int> free_ports(std::size_t count);

/// The lowest TCP port on which one of these processes listens.
std::optional<int> listening_port_of(const std::vector<int>& pids);

}  // namespace cotenant::launcher
