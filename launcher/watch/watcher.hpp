#pragma once

#include <functional>
#include <vector>

#include "launcher/watch/live_observers.hpp"
#include "model/results/snapshot.hpp"
#include "model/scenario/device_info.hpp"

namespace cotenant::launcher {

/// Takes snapshots of a machine's devices. It keeps only the last.
class watcher {
 public:
  /// `pause` sleeps. It may throw, to end the watching.
  watcher(std::vector<device_info> devices, std::function<void(nanoseconds)> pause)
      : devices_(std::move(devices)), pause_(std::move(pause)) {}

  /// Reads the devices' counters for a while, and then lists their processes. Unless it takes a new
  /// sample, each process keeps its last.
  snapshot look(nanoseconds length, bool samples);

 private:
  [[nodiscard]] std::vector<device_conditions> conditions_over(nanoseconds length) const;
  void sample(snapshot& now, std::vector<live_observer> observers) const;

  std::vector<device_info> devices_;
  std::function<void(nanoseconds)> pause_;
  snapshot last_;
};

}  // namespace cotenant::launcher
