#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "launcher/supervision/worker_launcher.hpp"
#include "model/results/trial.hpp"

namespace cotenant::launcher {

/// One trial that is to be run.
struct trial_plan {
  model::scenario scenario;  ///< Admitted, with a fixed rate or none.
  int repeat = 0;
  std::uint64_t seed = 0;
  std::string label;  ///< Heads its part of the programs' log.
};

/// Runs trials, on the workers of the one before where `reuse` allows that. A failure is in the
/// trial; only `interrupted` is thrown.
class trial_runner {
 public:
  explicit trial_runner(worker_launcher& launcher) : launcher_(&launcher) {}

  [[nodiscard]] bool has_workers() const { return workers_ != nullptr; }
  /// Whether the workers that are waiting can serve this scenario.
  [[nodiscard]] bool can_serve(const model::scenario& scenario) const;
  trial measure(const trial_plan& plan);
  /// Ends the workers that are waiting. Their last trial fails if they do not end cleanly.
  void finish(trial& last);

  /// The cause of the latest failure, and then the last lines of its program's output.
  [[nodiscard]] const std::vector<std::string>& failure_lines() const { return failure_lines_; }

 private:
  trial measure_or_throw(const trial_plan& plan);
  void end_workers();
  void note_asked_settings();
  trial guarded(int repeat, const std::function<trial()>& attempt);

  worker_launcher* launcher_;
  std::unique_ptr<worker_processes> workers_;
  model::job started_;  ///< The job that `workers_` were started for.
  std::map<std::string, std::set<std::string>> asked_;
  std::vector<std::string> failure_lines_;
};

/// One counted trial, with fresh processes.
trial measure_trial(worker_launcher& launcher, const model::scenario& scenario, int repeat);

}  // namespace cotenant::launcher
