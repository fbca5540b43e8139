#pragma once

#include <deque>
#include <vector>

#include "analysis/simulation/lane.hpp"

namespace cotenant::analysis::simulation {

struct worker_setup {
  int device = 0;
  bool shares_context = false;  ///< It is an MPS client, or a thread of the one process.
  sm_user sms;
  int lanes = 1;  ///< The queries that it can run at once.
};

/// A host with GPUs of one kind, and the workers on it.
///
///                      ┌─► context: SMs and memory ◄── time_slicer, power_model
///     lane ─► cpu_pool ┤
///                      └─► copy_engines
class machine final : public immovable {
 public:
  machine(const card& constants, double cpus, const std::vector<worker_setup>& workers);

  [[nodiscard]] event_queue& events() { return events_; }
  [[nodiscard]] cpu_pool& cpus() { return cpus_; }
  [[nodiscard]] simulation::lane& lane(std::size_t worker, std::size_t number) {
    return lanes_.at(worker).at(number);
  }

  /// Adds all operations and waits to a recording from now on, or to none.
  void record_in(recording* record);

 private:
  struct gpu {
    gpu(event_queue& events, const card& constants)
        : slicer(events, constants), copies(events, constants) {}

    time_slicer slicer;
    copy_engines copies;
    power_model power;
  };

  event_queue events_;
  cpu_pool cpus_;
  std::map<int, gpu> gpus_;
  std::deque<context> contexts_;
  std::deque<std::deque<simulation::lane>> lanes_;
};

}  // namespace cotenant::analysis::simulation
