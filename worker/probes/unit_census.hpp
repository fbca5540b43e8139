#pragma once

#include <cstdint>

#include "worker/device.hpp"

namespace cotenant {

/// A time in ticks of the device's clock, for kernels' time limits.
std::uint64_t device_ticks(const device& on, nanoseconds time);

/// The hardware ids of the units that a kernel on `queue` really ran on.
unit_set units_in_use(device& on, stream& queue);

}  // namespace cotenant
