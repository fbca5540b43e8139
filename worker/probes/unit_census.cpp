#include "worker/probes/unit_census.hpp"

#include <algorithm>

#include "worker/kernels/instruments.hpp"

namespace cotenant {

std::uint64_t device_ticks(const device& on, nanoseconds time) {
  // AMD's clock runs at 25 or 100 MHz, and old runtimes do not say which.
  return static_cast<std::uint64_t>(to_seconds(time) *
                                    on.facts().clock_ticks_per_s.value_or(100e6));
}

unit_set units_in_use(device& on, stream& queue) {
  const buffer marks = on.allocate(max_units * sizeof(std::uint32_t), memory_place::mapped);
  auto* const seen = marks.on_host<std::uint32_t>();
  std::fill_n(seen, max_units, 0);
  queue.launch(unit_census_kernel(marks.on_device<std::uint32_t>(), on.facts().units,
                                  device_ticks(on, std::chrono::microseconds{50})));
  queue.synchronize();
  unit_set units;
  for (int id = 0; id < max_units; ++id) {
    if (seen[id] != 0) {
      units.insert(id);
    }
  }
  return units;
}

}  // namespace cotenant
