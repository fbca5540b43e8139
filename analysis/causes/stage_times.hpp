#pragma once

#include <optional>

#include "model/results/probe.hpp"
#include "model/scenario/device_info.hpp"

namespace cotenant::analysis {

/// Lower bounds on the time of a query's parts, from the ceilings.
struct stage_times {
  double upload = 0;
  double download = 0;
  double link = 0;         ///< Both, overlapped as far as the link allows.
  double one_kernel = 0;   ///< With the device to itself.
  double all_kernels = 0;  ///< Packed perfectly.
};

/// For a worker with this many units. Null if the ceilings were not measured.
std::optional<stage_times> stage_times_of(const model::settings& settings,
                                          const device_info& device, const device_probe& ceilings,
                                          int units);

}  // namespace cotenant::analysis
