#include <cstdlib>

#include "device/device.hpp"
#include "device/gpu/runtime.hpp"
#include "device/profiler_ranges.hpp"
#include "ipc/system/shared_library.hpp"

namespace cotenant::device::vendor {

profiler_ranges attached_profiler() {
  // rocprofv3 attaches by the first variable, and its forerunners by the second.
  const bool current = secure_getenv("ROCP_TOOL_LIBRARIES") != nullptr;
  if (!current && secure_getenv("HSA_TOOLS_LIB") == nullptr) {
    return {};
  }
  const ipc::shared_library roctx{current ? "librocprofiler-sdk-roctx.so" : "libroctx64.so",
                                  "libroctx64.so.4"};
  return {.begin_range = roctx.find<std::uint64_t(const char*)>("roctxRangeStartA"),
          .end_range = roctx.find<void(std::uint64_t)>("roctxRangeStop")};
}

}  // namespace cotenant::device::vendor
