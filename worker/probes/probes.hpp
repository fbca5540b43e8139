#pragma once

#include "device/device.hpp"
#include "model/results/probe.hpp"

namespace cotenant::worker {

/// How many of `streams` new streams make progress at once: the hardware queues that they got.
int count_hardware_queues(device::context& context, int streams);

/// The hardware ids of the units that a kernel on `queue` really ran on.
unit_set units_in_use(device::context& context, device::stream& queue);

struct probe_effort {
  std::size_t link_bytes = 0;        ///< Size of each buffer that crosses the link.
  std::size_t memory_bytes = 0;      ///< Size of each device buffer, well beyond the caches.
  nanoseconds time_each{};           ///< Time spent measuring one figure.
  std::size_t streams = 1;           ///< Number of streams needed to fill the device.
  std::size_t elements_to_fill = 0;  ///< Elements that keep one kernel's units busy.
};

/// Fills in the link's, the memory's and the arithmetic's best sustained rates, and the fixed
/// costs.
void measure_ceilings(device::context& context, const probe_effort& effort, device_probe& into);

/// A kernel's memory traffic per unit, on a context that is masked to a few units.
double unit_memory_gb_per_s(device::context& masked, const probe_effort& effort);

}  // namespace cotenant::worker
