#pragma once

#include <algorithm>

#include "analysis/simulation/event_queue.hpp"

namespace cotenant::analysis::simulation {

/// The host's CPUs, which the threads that want one share equally.
class cpu_pool {
 public:
  cpu_pool(event_queue& events, double cpus) : clock_(events), cpus_(cpus) {}

  /// So many more threads want a CPU, or fewer if it is negative.
  void add_threads(double threads) {
    threads_ += threads;
    clock_.set_speed(cpus_ / std::max(threads_, cpus_));
  }

  /// Work that would take so long if each thread had a CPU.
  void work(double alone_ns, std::invocable auto done) { clock_.after(alone_ns, std::move(done)); }
  /// The time that a thread which always works has had.
  [[nodiscard]] double now_ns() const { return clock_.now_ns(); }

 private:
  clock clock_;
  double cpus_;
  double threads_ = 0;
};

}  // namespace cotenant::analysis::simulation
