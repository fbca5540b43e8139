#pragma once

#include "model/results/probe.hpp"
#include "model/scenario/device_info.hpp"
#include "workloads/query_profile.hpp"

namespace cotenant::workloads {

/// Lower bounds on the seconds that a query's parts take, from the device's ceilings.
struct stage_times {
  double upload = 0;
  double download = 0;
  double link = 0;         ///< Both directions, overlapped as far as the link allows.
  double one_kernel = 0;   ///< One kernel with the device to itself.
  double all_kernels = 0;  ///< All kernels, packed perfectly.
};

/// The times for a worker with this many units. Null if the ceilings were not measured.
std::optional<stage_times> stage_times_of(const query_demand& demand, const issue_pattern& pattern,
                                          const device_info& device, const device_probe& ceilings,
                                          int units);

}  // namespace cotenant::workloads
