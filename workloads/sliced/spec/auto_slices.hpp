#pragma once

#include <optional>

#include "model/results/probe.hpp"
#include "model/scenario/device_info.hpp"
#include "workloads/sliced/sliced_settings.hpp"

namespace cotenant::workloads {

struct slicing {
  int count = 1;
  int taper = 100;
};

/// What `slices auto` comes to: the cut with which a query should end soonest, given the device's
/// ceilings and the cost of a call. Null if those were not measured.
std::optional<slicing> best_slicing(const pipeline_settings& settings, const device_info& device,
                                    const device_probe& ceilings);

}  // namespace cotenant::workloads
