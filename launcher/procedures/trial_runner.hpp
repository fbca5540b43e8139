#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "analysis/windows/terms.hpp"
#include "launcher/supervision/observers/observers.hpp"
#include "launcher/supervision/worker_launcher.hpp"
#include "model/results/trial.hpp"
#include "model/support/immovable.hpp"

namespace cotenant::launcher {

/// One trial that is to be run.
struct trial_request {
  model::scenario scenario;  ///< Admitted, with a fixed rate or none.
  int repeat = 0;
  std::uint64_t seed = 0;
  std::string label;  ///< Heads its part of the programs' log.
  analysis::window_terms terms;
};

/// Runs trials, and reuses the previous trial's workers where `reuse` allows that. A failure is
/// returned in the trial. Only `interrupted` is thrown.
class trial_runner final : public immovable {
 public:
  explicit trial_runner(worker_launcher& launcher) : launcher_(&launcher) {}
  ~trial_runner() override;

  /// Whether there are workers that may serve another counted window.
  [[nodiscard]] bool has_workers() const;
  /// Whether the workers that are waiting can serve this scenario.
  [[nodiscard]] bool can_serve(const model::scenario& scenario) const;
  /// Starts the workers of later trials now, so that they load while those of `next` do. They are
  /// held before they touch the device. It does nothing if they cannot be held.
  void start_ahead(const std::vector<trial_request>& later, const trial_request& next);

  [[nodiscard]] bool is_holding_workers() const { return !ahead_.empty(); }

  /// Whether the first workers that were started ahead are for this scenario.
  [[nodiscard]] bool has_started_ahead(const model::scenario& scenario) const;

  trial measure(const trial_request& request);

  /// Whether the workers that are waiting can run this scenario's observed window.
  [[nodiscard]] bool can_observe(const model::scenario& scenario) const;

  /// Runs an observed window. The workers must serve no counted window afterwards. A failure is
  /// returned as every tenant's `problem`.
  observed_window observe(const trial_request& request);
  /// Ends the workers that are waiting. Returns their last trial, or a failure in its place if they
  /// do not end cleanly.
  trial finish(const trial& last = {});

  /// The cause of the latest failure, and then the last lines of its program's output.
  [[nodiscard]] const std::vector<std::string>& failure_lines() const { return failure_lines_; }

 private:
  using slot_list = std::optional<std::vector<std::size_t>>;

  struct held_start {
    launch_plan plan;
    std::unique_ptr<worker_processes> workers;
  };

  [[nodiscard]] launch_plan plan_of(const trial_request& request) const;
  [[nodiscard]] slot_list waiting_slots(const model::job& job, reuse_mode least) const;
  [[nodiscard]] bool is_held(const launch_plan& plan) const;
  void start_workers(const launch_plan& plan, const std::string& label);
  void begin_round(const launch_plan& plan, const std::string& label);
  void drop_held_workers();
  void discard_workers();
  void end_workers();
  void note_asked_settings();
  trial guarded(int repeat, const std::function<trial()>& attempt);

  worker_launcher* launcher_;
  /// The next is last, and youngest. Workers that end kill all younger ones as their orphans.
  std::vector<held_start> ahead_;
  bool may_start_ahead_ = true;
  std::int64_t least_free_memory_ = 0;  ///< Of the host's, while workers load ahead.
  std::unique_ptr<worker_processes> workers_;
  launch_plan started_;  ///< What `workers_` were started for.
  std::map<std::string, std::set<std::string>> asked_;
  std::vector<std::string> failure_lines_;
};

}  // namespace cotenant::launcher
