#pragma once

#include <csignal>
#include <thread>

#include "ipc/segment.hpp"

namespace cotenant::testing {

/// Sends worker 1 a signal in exactly one phase. Worker 0 lags behind where that phase would
/// otherwise be over too soon.
class phase_trap {
 public:
  phase_trap(const std::string& segment_path, std::size_t worker, phase target, int signal)
      : shared_(segment::attach(segment_path)), worker_(worker), target_(target), signal_(signal) {}

  /// From every call of the device, and once the worker has finished.
  void pass() const {
    if (worker_ == 1) {
      if (shared_.slot_of(worker_).reached() == target_ && !sprung_.exchange(true)) {
        static_cast<void>(std::raise(signal_));
      }
      return;
    }
    const bool holds_back = target_ == phase::ready ||
                            (target_ == phase::measured && shared_.controls().published_window());
    while (holds_back && shared_.controls().current() != directive::abandon) {
      std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
  }

 private:
  /// At the barrier a worker makes no calls.
  void watch_barrier(const std::stop_token& ended) const {
    while (worker_ == 1 && target_ == phase::ready && !ended.stop_requested() &&
           shared_.controls().current() != directive::abandon) {
      pass();
      std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
  }

  segment shared_;
  std::size_t worker_;
  phase target_;
  int signal_;
  mutable std::atomic<bool> sprung_ = false;
  std::jthread watcher_{[this](const std::stop_token& ended) { watch_barrier(ended); }};
};

}  // namespace cotenant::testing
