#include "client/observer/description.hpp"

#include <stdexcept>

#include <fmt/format.h>

#include "device/cuda/driver/driver.hpp"

namespace cotenant::client {

std::optional<bool> is_mps_client() {
  try {
    int enabled = 0;
    COTENANT_DRIVER(cuDeviceGetAttribute, &enabled,
                    static_cast<CUdevice_attribute>(device::cuda::mps_enabled_attribute), 0);
    return enabled != 0;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::vector<ipc::seen_device> seen_devices() {
  try {
    int count = 0;
    COTENANT_DRIVER(cuDeviceGetCount, &count);
    std::vector<ipc::seen_device> devices(static_cast<std::size_t>(count));
    for (CUdevice ordinal = 0; ipc::seen_device & each : devices) {
      CUuuid uuid{};
      unsigned flags = 0;
      int is_open = 0;
      COTENANT_DRIVER(cuDeviceGetUuid_v2, &uuid, ordinal);
      COTENANT_DRIVER(cuDevicePrimaryCtxGetState, ordinal, &flags, &is_open);
      COTENANT_DRIVER(cuDeviceGetAttribute, &each.units, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                      ordinal++);
      for (const char byte : uuid.bytes) {
        each.uuid_digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
      }
      each.is_open = is_open != 0;
    }
    return devices;
  } catch (const std::runtime_error&) {
    return {};
  }
}

}  // namespace cotenant::client
