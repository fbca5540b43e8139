#pragma once

#include "device/device.hpp"

namespace cotenant::worker {

/// The hardware ids of the units that a kernel on `queue` really ran on.
unit_set units_in_use(device::context& context, device::stream& queue);

}  // namespace cotenant::worker
