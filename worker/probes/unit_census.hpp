#pragma once

#include "device/device.hpp"

namespace cotenant {

/// The hardware ids of the units that a kernel on `queue` really ran on.
unit_set units_in_use(device& on, stream& queue);

}  // namespace cotenant
