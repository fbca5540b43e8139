#pragma once

#include <vector>

#include "ipc/system/descriptor.hpp"
#include "launcher/supervision/worker_launcher.hpp"

namespace cotenant::launcher {

/// Waits until no other part that this user runs on this node measures on one of these devices, and
/// keeps them out for as long as the result lives. Two parts on one device would measure each
/// other.
[[nodiscard]] std::vector<ipc::descriptor> claim_devices(worker_launcher& launcher,
                                                         const std::vector<device_info>& devices);

}  // namespace cotenant::launcher
