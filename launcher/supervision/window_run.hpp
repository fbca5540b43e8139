#pragma once

#include "analysis/windows/stopping_rule.hpp"
#include "launcher/planning/launching/launch_plan.hpp"
#include "launcher/supervision/worker_launcher.hpp"
#include "launcher/supervision/worker_processes.hpp"
#include "model/results/trial.hpp"

namespace cotenant::launcher {

/// One window of started workers, from their first queries to their reports.
class window_run {
 public:
  /// Releases the barrier once all have reached it, and publishes the window once all are running.
  /// `slots` are the workers that serve it, in the order of the plan.
  window_run(worker_processes& workers, std::vector<std::size_t> slots, const launch_plan& plan,
             analysis::window_terms terms = {});

  /// Its edges move as the stopping rule decides. With jobs it has no close until they have run.
  [[nodiscard]] const ipc::window& window() const { return window_; }

  /// Until that time or the window's close, whichever comes first.
  void await(ipc::instant time);

  /// Waits until every worker has counted its last query, stops the load, and waits for the
  /// reports. `before_exits` runs after the last counted query, while all the workers' processes
  /// still live.
  void close(const std::function<void()>& before_exits = nullptr);

  [[nodiscard]] std::vector<course_record> courses() const { return rule_.courses(); }

 private:
  void take_reading();
  void publish_edges();

  worker_processes* workers_;
  analysis::stopping_rule rule_;
  window_length duration_;
  std::vector<std::size_t> slots_;
  std::vector<std::size_t> holding_slots_;  ///< Those that keep the window open.
  std::vector<std::size_t> driven_slots_;   ///< Those whose drivers limit their own waiting.
  ipc::window window_;
  ipc::instant earliest_close_;
  nanoseconds starvation_limit_{};
};

/// All the slots of workers that were started for this plan.
std::vector<std::size_t> all_slots(const launch_plan& plan);

/// Tells workers that have reported that the run is over, and waits until they have exited cleanly.
void dismiss(worker_processes& workers);

/// Measures one window of `plan` on workers that were started for `started`. Throws trial_failure.
trial measure_window(const worker_launcher& launcher, const launch_plan& plan,
                     const launch_plan& started, worker_processes& workers,
                     const std::vector<std::size_t>& slots, const analysis::window_terms& terms);

}  // namespace cotenant::launcher
