#pragma once

// A stand-in for NVIDIA's libraries, as far as the observer and the sensor use them. STAND_IN_FAULT
// makes it go wrong. A test's program calls the stand_in_ functions in place of CUDA's.

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string_view>

#include <cupti.h>

namespace cotenant::testing {

inline bool has_fault(std::string_view name) {
  const char* const fault = secure_getenv("STAND_IN_FAULT");
  return fault != nullptr && fault == name;
}

/// Runs `body` as a call to the driver, which a subscriber hears of. It gets the correlation id.
void traced_call(CUpti_CallbackId function, const std::function<void(std::uint32_t)>& body);

void add_record(const CUpti_ActivityKernel9& kernel);
void add_record(const CUpti_ActivityMemcpy5& copy);

std::uint64_t cupti_time();

/// 1 for the device's own context, and 2 for a green one.
std::uint32_t id_of(CUcontext context);

}  // namespace cotenant::testing
