#include "client/observer/cupti.hpp"

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace cotenant::client {

const ipc::shared_library& cupti_library() {
  static const ipc::shared_library library{fmt::format("libcupti.so.{}", CUDA_VERSION / 1000),
                                           COTENANT_CUPTI_LIBRARY,
                                           "libcupti.so.12",
                                           "libcupti.so.13",
                                           "libcupti.so.11",
                                           "libcupti.so.14"};
  return library;
}

driver_calls::driver_calls() {
  auto* const subscribe = COTENANT_FIND(cupti_library(), cuptiSubscribe);
  if (subscribe == nullptr) {
    throw std::runtime_error(
        "CUPTI (libcupti.so, from the CUDA toolkit) was not found; add its folder to "
        "LD_LIBRARY_PATH");
  }
  // The records that the recorder reads have one layout from CUDA 12.0 through 13.
  constexpr std::uint32_t of_cuda_12 = 18;
  constexpr std::uint32_t of_cuda_14 = 140'000;
  if (std::uint32_t version = 0;
      !COTENANT_CUPTI(cuptiGetVersion, &version) || version < of_cuda_12 || version >= of_cuda_14) {
    throw std::runtime_error(
        fmt::format("the process's CUPTI (version {}) is not that of CUDA 12 or 13", version));
  }
  const CUptiResult result = subscribe(&subscriber_, &dispatch, this);
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    throw std::runtime_error(
        "another profiler, such as torch.profiler, is using CUPTI in that process");
  }
  if (result != CUPTI_SUCCESS) {
    throw std::runtime_error(
        fmt::format("CUPTI refused with its error {}", static_cast<int>(result)));
  }
}

void driver_calls::listen(const std::function<bool(std::string_view)>& wanted, listener call) {
  const auto bit = static_cast<std::uint8_t>(1U << listener_count_);
  listeners_.at(listener_count_++) = std::move(call);
  for (CUpti_CallbackId function = 1; function < most_functions; ++function) {
    const char* name = nullptr;
    if (COTENANT_CUPTI(cuptiGetCallbackName, CUPTI_CB_DOMAIN_DRIVER_API, function, &name) &&
        name != nullptr && wanted(name)) {
      listeners_of_.at(function) |= bit;
      COTENANT_CUPTI(cuptiEnableCallback, 1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, function);
    }
  }
}

void driver_calls::dispatch(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId function,
                            const void* data) {
  // A listener's own calls to the driver come back here.
  static thread_local bool inside = false;
  if (inside || domain != CUPTI_CB_DOMAIN_DRIVER_API || function >= most_functions) {
    return;
  }
  const driver_calls& calls = *static_cast<driver_calls*>(self);
  inside = true;
  std::size_t index = 0;
  for (unsigned bits = calls.listeners_of_.at(function); bits != 0; bits >>= 1U, ++index) {
    if ((bits & 1U) != 0) {
      calls.listeners_.at(index)(*static_cast<const CUpti_CallbackData*>(data));
    }
  }
  inside = false;
}

}  // namespace cotenant::client
