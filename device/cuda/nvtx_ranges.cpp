#include <cstdlib>

#include "device/gpu/runtime.hpp"
#include "device/profiler_ranges.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

namespace cotenant::device::vendor {

profiler_ranges attached_profiler() {
#if __has_include(<nvtx3/nvToolsExt.h>)
  // This is how NVIDIA's profilers attach.
  if (secure_getenv("NVTX_INJECTION64_PATH") != nullptr) {
    return {.begin_range = nvtxRangeStartA, .end_range = nvtxRangeEnd};
  }
#endif
  return {};
}

}  // namespace cotenant::device::vendor
