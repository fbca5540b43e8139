#pragma once

#include <csignal>
#include <cstddef>
#include <string>
#include <thread>

#include "ipc/segment.hpp"

namespace cotenant::testing {

/// Sends worker 1 a signal in exactly one phase. Another worker lags behind where that phase would
/// otherwise be over too soon.
class phase_trap {
 public:
  phase_trap(const std::string& segment_path, std::size_t worker, ipc::phase target, int signal,
             std::size_t laggard)
      : segment_(ipc::segment::attach(segment_path)),
        worker_(worker),
        target_(target),
        signal_(signal),
        laggard_(laggard) {}

  /// From every call of the device, and once the worker has finished.
  void pass() const {
    if (worker_ == 1) {
      if (segment_.slot_of(worker_).reached() == target_ && !sprung_.exchange(true)) {
        static_cast<void>(std::raise(signal_));
      }
      return;
    }
    const bool holds_back = worker_ == laggard_ && segment_.worker_count() > 1 &&
                            (is_a_barrier() || (target_ == ipc::phase::measured &&
                                                segment_.controls().published_window()));
    while (holds_back && segment_.controls().current() != ipc::directive::abandon) {
      std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
  }

 private:
  [[nodiscard]] bool is_a_barrier() const {
    return target_ == ipc::phase::ready || target_ == ipc::phase::connecting;
  }

  /// At a barrier a worker makes no calls.
  void watch_barrier(const std::stop_token& ended) const {
    while (worker_ == 1 && is_a_barrier() && !ended.stop_requested() &&
           segment_.controls().current() != ipc::directive::abandon) {
      pass();
      std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
  }

  ipc::segment segment_;
  std::size_t worker_;
  ipc::phase target_;
  int signal_;
  std::size_t laggard_;
  mutable std::atomic<bool> sprung_ = false;
  std::jthread watcher_{[this](const std::stop_token& ended) { watch_barrier(ended); }};
};

}  // namespace cotenant::testing
