#pragma once

// The CUDA driver, found at run time so that whatever links this also starts where there is none.

#include <cuda.h>

#include "ipc/system/shared_library.hpp"

namespace cotenant::device::cuda {

/// The attribute "MPS enabled" of the driver and of the runtime. Older toolkits lack its name, and
/// older drivers refuse it.
constexpr int mps_enabled_attribute = 133;

const ipc::shared_library& driver_library();

/// Throws std::runtime_error with the driver's own name for the error.
void check_driver(CUresult code, const char* call);

template <class... Parameters>
void call_driver(CUresult (*function)(Parameters...), const char* name,
                 std::type_identity_t<Parameters>... arguments) {
  check_driver(function != nullptr ? function(arguments...) : CUDA_ERROR_NOT_SUPPORTED, name);
}

}  // namespace cotenant::device::cuda

#define COTENANT_DRIVER(function, ...) \
  cotenant::device::cuda::call_driver( \
      COTENANT_FIND(cotenant::device::cuda::driver_library(), function), #function, __VA_ARGS__)
