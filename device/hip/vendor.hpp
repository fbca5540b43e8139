#pragma once

#ifdef __HIP_PLATFORM_NVIDIA__
#include "device/hip/hip5_on_cuda13.hpp"
#endif
#include <hip/hip_runtime_api.h>

#define COTENANT_RUNTIME(name) hip##name
#include "device/gpu/vendor_names.hpp"
#include "model/settings/settings.hpp"

// The names that HIP spells in its own way.
namespace cotenant::device::vendor {

constexpr backend_kind kind = backend_kind::hip;
constexpr auto free_host = hipHostFree;

/// Mapped memory is coherent, since the probes talk to running kernels through it.
inline status allocate_host(void** memory, std::size_t bytes, bool mapped) {
  return hipHostMalloc(memory, bytes,
                       mapped ? hipHostMallocMapped | hipHostMallocCoherent : hipHostMallocDefault);
}

inline stream_handle null_stream() { return nullptr; }

}  // namespace cotenant::device::vendor

#include "device/gpu/vendor_duties.hpp"
