#include <algorithm>

#include "device/instruments.hpp"
#include "worker/probes/probes.hpp"

namespace cotenant::worker {

unit_set units_in_use(device::context& context, device::stream& queue) {
  const device::buffer marks =
      context.allocate(max_units * sizeof(std::uint32_t), device::memory_place::mapped);
  auto* const seen = marks.on_host<std::uint32_t>();
  std::fill_n(seen, max_units, 0);
  queue.launch(device::unit_census_kernel(marks.on_device<std::uint32_t>(), context.facts().units,
                                          context.facts().ticks_in(std::chrono::microseconds{50})));
  queue.synchronize();
  unit_set units;
  for (int id = 0; id < max_units; ++id) {
    if (seen[id] != 0) {
      units.insert(id);
    }
  }
  return units;
}

}  // namespace cotenant::worker
