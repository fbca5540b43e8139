#pragma once

#include <span>

#include "model/scenario/device_info.hpp"
#include "model/scenario/job.hpp"
#include "model/scenario/variables.hpp"

namespace cotenant::launcher {

/// Gives each of the workers on one device its compute units: different ones while there are
/// enough. Throws input_error for a request that the device cannot honour.
void assign_units(const model::scenario& scenario, std::span<placement* const> workers,
                  const device_info& device, const environment& inherited);

}  // namespace cotenant::launcher
