#pragma once

// What one MPS server can give. Beyond it, clients fail with errors that name other causes.

#include "model/scenario/device_info.hpp"
#include "model/scenario/variables.hpp"

namespace cotenant::inline model {

/// Hardware queues of all clients together. NVIDIA states no limit; on Hopper 120 work and 128 do
/// not.
constexpr int most_mps_queues = 120;

/// The hardware queues that one client with these settings takes.
int mps_queues_of(const tenant_settings& settings, const environment& inherited = {});

int most_mps_clients(const device_info& device);

}  // namespace cotenant::inline model
