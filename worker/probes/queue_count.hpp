#pragma once

#include "device/device.hpp"

namespace cotenant::worker {

/// How many of `streams` new streams make progress at once: the hardware queues that they got.
int count_hardware_queues(device::context& context, int streams);

}  // namespace cotenant::worker
