#pragma once

#include <csignal>
#include <initializer_list>
#include <optional>
#include <string>

#include "ipc/system/descriptor.hpp"
#include "model/support/quantities.hpp"

namespace cotenant::ipc {

/// Holds some signals back while it lives, so that they are taken at a chosen place and need no
/// handler or global flag. Threads started meanwhile inherit the hold.
class signal_inbox {
 public:
  signal_inbox(std::initializer_list<int> signals);
  signal_inbox(const signal_inbox&) = delete;
  signal_inbox& operator=(const signal_inbox&) = delete;
  ~signal_inbox();

  /// The next signal, waiting up to `limit` for one.
  [[nodiscard]] std::optional<int> take(nanoseconds limit) const;

  /// A descriptor that is readable while a signal waits to be taken.
  [[nodiscard]] descriptor pollable() const;

 private:
  sigset_t held_{};
  sigset_t before_{};
};

/// "SIGKILL".
std::string signal_name(int signal);

}  // namespace cotenant::ipc
