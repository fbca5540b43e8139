#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "client/observer/cupti.hpp"
#include "device/cuda/driver/green_context.hpp"
#include "ipc/observer_messages.hpp"

namespace cotenant::client {

/// Keeps a program's kernels on some of the device's units. Whenever one of its threads makes the
/// device's context current, a green context is made current in its place.
class confinement final : public immovable {
 public:
  /// `on_failure` is told if the mask turns out not to hold. It may be null.
  confinement(driver_calls& calls, unit_set units,
              std::function<void(const std::string&)> on_failure = nullptr);

  /// Leaves out the kernel that counts the units, which would be recorded as the program's.
  void omit_census();

  /// Adds what was granted and counted, or why the mask does not hold.
  void describe(ipc::observer_message& answer) const;

  /// CUPTI's id of the green context. Null until the program has used the device.
  [[nodiscard]] std::optional<std::uint32_t> context_id() const;

 private:
  void replace_current_context();
  void fail(const std::string& cause);

  unit_set units_;
  std::function<void(const std::string&)> on_failure_;
  mutable std::mutex guard_;
  std::optional<device::cuda::green_context> context_;
  bool takes_census_ = true;
  std::optional<int> counted_;
  std::optional<std::string> problem_;
};

}  // namespace cotenant::client
