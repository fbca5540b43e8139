#include "model/scenario/device_info.hpp"

#include <fmt/format.h>

#include "model/support/json.hpp"

namespace cotenant::inline model {

std::string device_info::label() const { return fmt::format("{}:{}", name_of(backend), index); }

void check_plausible(const device_info& device) {
  const auto within = [](int count, int least) { return count >= least && count <= max_units; };
  if (!within(device.units, 1) || !within(device.maskable_units, 0) ||
      device.maskable_units > device.units || !within(device.mask_granularity.value_or(1), 1) ||
      !within(device.mask_dies, 1)) {
    throw input_error("a device's counts of units are impossible");
  }
}

COTENANT_JSON_FIELDS(device_info, backend, index, name, architecture, uuid, pci_address, driver,
                     runtime, memory_bytes, units, exclusive, mask_granularity, maskable_units,
                     mask_dies, masks_null_stream, masks_per_thread_stream,
                     masks_with_stream_options, max_hw_queues)
COTENANT_JSON_FIELDS(backend_status, backend, devices, problem)

}  // namespace cotenant::inline model
