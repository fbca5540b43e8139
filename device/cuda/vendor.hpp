#pragma once

#include <cuda_runtime_api.h>

#define COTENANT_RUNTIME(name) cuda##name
#include "device/gpu/vendor_names.hpp"
#include "model/settings/settings.hpp"

// The names that CUDA spells in its own way.
namespace cotenant::device::vendor {

constexpr backend_kind kind = backend_kind::cuda;
constexpr auto free_host = cudaFreeHost;

inline status allocate_host(void** memory, std::size_t bytes, bool mapped) {
  return cudaHostAlloc(memory, bytes, mapped ? cudaHostAllocMapped : cudaHostAllocDefault);
}

inline stream_handle null_stream() { return cudaStreamLegacy; }

}  // namespace cotenant::device::vendor

#include "device/gpu/vendor_duties.hpp"
