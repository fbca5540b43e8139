#include <cstdlib>

#include "device/device.hpp"
#include "device/gpu/runtime.hpp"
#include "device/gpu/shared_library.hpp"
#include "device/observers.hpp"

namespace cotenant::device::vendor {

// On AMD the launcher reads the conditions from the kernel driver, and traces are made with events.
std::unique_ptr<condition_sensor> open_sensor(const device_facts& /*facts*/) { return nullptr; }
std::unique_ptr<activity_recorder> record_activity(std::span<const stream_handle> /*streams*/) {
  return nullptr;
}

profiler_ranges attached_profiler() {
  // rocprofv3 attaches by the first variable, and its forerunners by the second.
  const bool current = secure_getenv("ROCP_TOOL_LIBRARIES") != nullptr;
  if (!current && secure_getenv("HSA_TOOLS_LIB") == nullptr) {
    return {};
  }
  const shared_library roctx{current ? "librocprofiler-sdk-roctx.so" : "libroctx64.so",
                             "libroctx64.so.4"};
  return {.begin_range = roctx.find<std::uint64_t(const char*)>("roctxRangeStartA"),
          .end_range = roctx.find<void(std::uint64_t)>("roctxRangeStop")};
}

}  // namespace cotenant::device::vendor
