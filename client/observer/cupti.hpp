#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include <cupti.h>

#include "ipc/system/shared_library.hpp"
#include "model/support/immovable.hpp"

namespace cotenant::client {

/// CUPTI: the program's own copy if it has loaded one, since a process cannot use two.
const ipc::shared_library& cupti_library();

template <class... Parameters>
bool call_cupti(CUptiResult (*function)(Parameters...),
                std::type_identity_t<Parameters>... arguments) {
  return function != nullptr && function(arguments...) == CUPTI_SUCCESS;
}

/// Whether the call succeeded.
#define COTENANT_CUPTI(function, ...) \
  call_cupti(COTENANT_FIND(cupti_library(), function), __VA_ARGS__)

/// Whether a function of the driver launches a kernel, or a graph of them.
inline bool launches(std::string_view name) {
  return (name.starts_with("cuLaunch") && name.find("Kernel") != std::string_view::npos) ||
         name.starts_with("cuGraphLaunch");
}

/// Tells listeners of the program's calls to the driver, which the CUDA runtime makes for it too.
/// It must live as long as the process.
class driver_calls final : public immovable {
 public:
  /// Called on entry and on exit, in the calling thread. It must not throw.
  using listener = std::function<void(const CUpti_CallbackData&)>;

  /// Takes the process's one CUPTI subscription, unless it has it. Throws std::runtime_error, with
  /// a reason for the user, if CUPTI is missing or taken.
  void subscribe();

  /// Gives the subscription up, so that another profiler can have it. Nothing may be recording.
  void release();

  /// Adds a listener for the functions whose names pass the test. It needs the subscription, and
  /// cannot be removed.
  void listen(const std::function<bool(std::string_view name)>& wanted, listener call);

 private:
  static void dispatch(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId function,
                       const void* data);

  // Room for functions that later drivers add.
  static constexpr std::size_t most_functions = 2048;

  std::optional<CUpti_SubscriberHandle> subscriber_;
  std::array<listener, 8> listeners_;
  std::size_t listener_count_ = 0;
  std::array<std::atomic<std::uint8_t>, most_functions> listeners_of_{};  ///< A bit a listener.
};

}  // namespace cotenant::client
