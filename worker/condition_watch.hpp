#pragma once

#include <memory>
#include <thread>

#include "device/observers.hpp"
#include "ipc/control.hpp"
#include "model/results/trial.hpp"

namespace cotenant::worker {

/// Samples a device's conditions from a thread of its own, a few times in the window.
class condition_watch {
 public:
  /// `own_processes` is how many of the device's processes belong to this trial, at least and at
  /// most.
  condition_watch(std::unique_ptr<device::condition_sensor> sensor, const ipc::control& controls,
                  std::pair<int, int> own_processes);

  device_conditions finish();

 private:
  void watch(const std::stop_token& stop, const ipc::control& controls,
             std::pair<int, int> own_processes);

  std::unique_ptr<device::condition_sensor> sensor_;
  device_conditions seen_;
  std::jthread thread_;
};

}  // namespace cotenant::worker
