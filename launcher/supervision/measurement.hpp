#pragma once

#include "launcher/supervision/worker_launcher.hpp"
#include "model/results/trial.hpp"

namespace cotenant::launcher {

/// One window of started workers, from their first queries to their reports.
class window_run {
 public:
  /// Releases the barrier once all have reached it, and publishes the window once all are running.
  /// `slots` are the workers that serve it, in the order of the job that is measured.
  window_run(worker_processes& workers, std::vector<std::size_t> slots,
             const scenario_settings& common);

  [[nodiscard]] const ipc::window& window() const { return window_; }

  /// Waits until every worker has counted its last query, stops the load, and waits for the
  /// reports. `before_exits` runs after the last counted query, while all the workers' processes
  /// still live.
  void close(const std::function<void()>& before_exits = nullptr);

 private:
  worker_processes* workers_;
  std::vector<std::size_t> slots_;
  ipc::window window_;
  nanoseconds starvation_limit_{};
};

/// The slots of a job that its own workers were started for.
std::vector<std::size_t> all_slots(const model::job& job);

/// Measures one window of a job on workers that were started for `started`. Throws trial_failure.
trial measure_window(worker_launcher& launcher, const model::job& job, const model::job& started,
                     worker_processes& workers, const std::vector<std::size_t>& slots);

/// Tells workers that have reported that the run is over, and waits until they have exited cleanly.
void dismiss(worker_processes& workers);

}  // namespace cotenant::launcher
