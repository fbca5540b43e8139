#include "ipc/system/signals.hpp"

#include <cstring>

#include <sys/signalfd.h>

namespace cotenant::ipc {

signal_inbox::signal_inbox(std::initializer_list<int> signals) {
  sigemptyset(&held_);
  for (const int signal : signals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    // A held signal is queued even if it is ignored, which would defeat nohup.
    if (signal != SIGHUP || action.sa_handler != SIG_IGN) {
      sigaddset(&held_, signal);
    }
  }
  pthread_sigmask(SIG_BLOCK, &held_, &before_);
}

signal_inbox::~signal_inbox() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

std::optional<int> signal_inbox::take(nanoseconds limit) const {
  const auto whole = std::chrono::floor<std::chrono::seconds>(limit);
  const timespec timeout{.tv_sec = whole.count(), .tv_nsec = (limit - whole).count()};
  const int signal = sigtimedwait(&held_, nullptr, &timeout);
  return signal > 0 ? std::optional{signal} : std::nullopt;
}

descriptor signal_inbox::pollable() const {
  return descriptor{checked(signalfd(-1, &held_, SFD_CLOEXEC), "signalfd")};
}

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? std::string{"SIG"} + name : "signal " + std::to_string(signal);
}

}  // namespace cotenant::ipc
