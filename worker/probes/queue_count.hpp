#pragma once

#include "device/device.hpp"

namespace cotenant {

/// How many of `streams` new streams make progress at once: the hardware queues that they got.
int count_hardware_queues(device& on, int streams);

}  // namespace cotenant
