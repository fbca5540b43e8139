#pragma once

#include "launcher/planning/files/fleet_file.hpp"
#include "launcher/planning/tenant_inputs.hpp"

namespace cotenant::launcher {

/// A kind of GPU, with the profiles that were taken on it.
struct fleet_card {
  gpu_kind kind;
  device_info device;
  machine_info machine;                         ///< That of its first profile.
  std::map<std::size_t, std::string> profiles;  ///< By tenant.
};

/// Finds the kind of each profile: the one whose name is in its card's, as "H200" is in "NVIDIA
/// H200". Throws input_error for a profile that has no kind, and for a kind that has no profile.
std::vector<fleet_card> cards_of(const fleet_file& fleet, tenant_inputs& inputs);

/// A tenant's profile, read once.
const analysis::profile& profile_at(const std::string& path, tenant_inputs& inputs);

}  // namespace cotenant::launcher
