#include "client/observer/cupti.hpp"

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace cotenant::client {

const ipc::shared_library& cupti_library() {
  static const ipc::shared_library library{"libcupti.so.13", "libcupti.so.12",
                                           COTENANT_CUPTI_LIBRARY};
  return library;
}

driver_calls::driver_calls() {
  auto* const subscribe = COTENANT_FIND(cupti_library(), cuptiSubscribe);
  if (subscribe == nullptr) {
    throw std::runtime_error(
        "CUPTI (libcupti.so, from the CUDA toolkit) was not found; add its folder to "
        "LD_LIBRARY_PATH");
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
