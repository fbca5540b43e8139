#pragma once

#include "model/scenario/device_info.hpp"
#include "model/scenario/variables.hpp"

namespace cotenant::launcher {

/// Throws input_error if a tenant's settings would take more of a device than the site has given
/// to the job.
void check_site_limits(const model::settings& settings, const device_info& device,
                       const environment& inherited);

}  // namespace cotenant::launcher
