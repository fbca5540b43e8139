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

void driver_calls::subscribe() {
  if (subscriber_) {
    return;
  }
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
  CUpti_SubscriberHandle handle{};
  const CUptiResult result = subscribe(&handle, &dispatch, this);
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    throw std::runtime_error(
        "another profiler, such as torch.profiler, is using CUPTI in that process");
  }
  if (result != CUPTI_SUCCESS) {
    throw std::runtime_error(
        fmt::format("CUPTI refused with its error {}", static_cast<int>(result)));
  }
  subscriber_ = handle;
  for (CUpti_CallbackId function = 1; function < most_functions; ++function) {
    if (listeners_of_.at(function) != 0) {
      COTENANT_CUPTI(cuptiEnableCallback, 1, handle, CUPTI_CB_DOMAIN_DRIVER_API, function);
    }
  }
}

// Two other ways to leave CUPTI 13.0 do harm. Disabling a callback while a thread is inside that
// call loses the thread's later calls. cuptiFinalize makes the next launch of a recorded graph
// fail.
void driver_calls::release() {
  if (const auto handle = std::exchange(subscriber_, std::nullopt)) {
    COTENANT_CUPTI(cuptiUnsubscribe, *handle);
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
      COTENANT_CUPTI(cuptiEnableCallback, 1, subscriber_.value_or(nullptr),
                     CUPTI_CB_DOMAIN_DRIVER_API, function);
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
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  inside = true;
  std::size_t index = 0;
  for (unsigned bits = calls.listeners_of_.at(function); bits != 0; bits >>= 1U, ++index) {
    if ((bits & 1U) != 0) {
      calls.listeners_.at(index)(call);
    }
  }
  inside = false;
}

}  // namespace cotenant::client
