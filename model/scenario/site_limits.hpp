#pragma once

// Limits that a site sets through a job's environment. Workers stay inside them.

#include <optional>

#include "model/scenario/device_info.hpp"
#include "model/scenario/variables.hpp"

namespace cotenant::inline model {

/// The share of the SMs that each MPS client may use, as Slurm's --gres=mps sets it. Null if it is
/// the whole device. Throws input_error if the variable is no percentage.
std::optional<double> site_mps_percent(const environment& inherited);

/// The share that a tenant's MPS clients get: the lower of `mps-percent` and the site's.
double mps_percent_in_force(const tenant_settings& settings, const environment& inherited);

/// The units of an AMD device that an inherited HSA_CU_MASK leaves. Empty if it leaves all. Throws
/// input_error if the variable cannot be read.
unit_set site_units(const device_info& device, const environment& inherited);

}  // namespace cotenant::inline model
