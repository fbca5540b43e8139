#include "worker/condition_watch.hpp"

#include <algorithm>

namespace cotenant::worker {

condition_watch::condition_watch(std::unique_ptr<device::condition_sensor> sensor,
                                 const ipc::control& controls, std::pair<int, int> own_processes)
    : sensor_(std::move(sensor)),
      thread_([this, &controls, own_processes](const std::stop_token& stop) {
        watch(stop, controls, own_processes);
      }) {}

void condition_watch::watch(const std::stop_token& stop, const ipc::control& controls,
                            std::pair<int, int> own_processes) {
  constexpr std::chrono::milliseconds nap{20};
  constexpr std::chrono::milliseconds longest_between_samples{250};
  std::optional<ipc::instant> next_sample;
  for (; !stop.stop_requested(); std::this_thread::sleep_for(nap)) {
    const auto counted = controls.published_window();
    if (!counted) {
      continue;
    }
    if (!next_sample) {
      // Listing processes is slow, so it is done once, in the warm-up. A list without our own
      // processes is restricted, and is ignored.
      if (const auto count = sensor_->process_count(); count && *count >= own_processes.first) {
        seen_.foreign_processes = std::max(*count - own_processes.second, 0);
      }
      next_sample = counted->opens + std::min<nanoseconds>((counted->closes - counted->opens) / 2,
                                                           longest_between_samples);
    }
    if (ipc::now() > counted->closes) {
      return;
    }
    if (ipc::now() < *next_sample) {
      continue;
    }
    *next_sample += longest_between_samples;
    if (const auto reasons = sensor_->throttle_reasons()) {
      auto& all =
          seen_.throttle_reasons ? *seen_.throttle_reasons : seen_.throttle_reasons.emplace();
      for (const auto& reason : *reasons) {
        if (std::ranges::count(all, reason) == 0) {
          all.push_back(reason);
        }
      }
    }
  }
}

device_conditions condition_watch::finish() {
  thread_ = {};
  return seen_;
}

}  // namespace cotenant::worker
