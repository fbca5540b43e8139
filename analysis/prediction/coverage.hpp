#pragma once

#include <span>

#include "analysis/profiles/profile.hpp"

namespace cotenant::analysis {

/// Whether the profile is of this program with these files, on this kind of device.
bool is_profile_of(const model::settings& settings, const device_info& device,
                   const profile& program);

/// Throws input_error unless a tenant's profile was taken on this kind of device.
void check_same_card(const tenant_settings& settings, const profile& program,
                     const device_info& device);

/// Throws input_error if a job asks for more than its tenants' profiles can tell, or if its workers
/// would not fit in their device's memory.
void check_covered(const model::job& job, std::span<const profile* const> profiles);

}  // namespace cotenant::analysis
