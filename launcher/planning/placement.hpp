#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "model/scenario/device_info.hpp"
#include "model/scenario/job.hpp"
#include "model/scenario/variables.hpp"

namespace cotenant::launcher {

/// The machine that a scenario has to fit.
struct capacity {
  /// Throws input_error for a device that is not there.
  std::function<const device_info&(backend_kind, int index)> device;
  std::optional<std::int64_t> host_memory_bytes;
  environment variables;  ///< Those that workers inherit.
};

/// The indices of the devices that a private MPS daemon is given: the CUDA devices that have a
/// worker. Empty for any other way of sharing.
std::set<int> private_mps_devices(const model::scenario& scenario);

/// Deals the workers over their devices and compute units. Throws input_error, with the setting and
/// the cause, if the machine cannot run the scenario.
std::vector<placement> place_workers(const model::scenario& scenario, const capacity& machine);

/// Throws input_error if a tenant's settings would take more of a device than the site has given
/// to the job.
void check_site_limits(const model::settings& settings, const device_info& device,
                       const environment& inherited);

/// Gives each of the workers on one device its compute units: different ones while there are
/// enough. Throws input_error for a request that the device cannot honour.
void assign_units(const model::scenario& scenario, std::span<placement* const> workers,
                  const device_info& device, const environment& inherited);

}  // namespace cotenant::launcher
