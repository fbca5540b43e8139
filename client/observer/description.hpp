#pragma once

#include <optional>
#include <vector>

#include "ipc/observer_messages.hpp"

namespace cotenant::client {

/// Null if the driver is too old to say.
std::optional<bool> is_mps_client();

/// The devices that the process sees, in its own order. None until CUDA has started.
std::vector<ipc::seen_device> seen_devices();

}  // namespace cotenant::client
