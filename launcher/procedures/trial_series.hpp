#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/runs/dimensions.hpp"
#include "launcher/procedures/procedures.hpp"
#include "launcher/procedures/progress.hpp"
#include "launcher/procedures/trial_runner.hpp"

namespace cotenant::launcher {

struct pending_trial {
  std::size_t point = 0;
  int repeat = 0;
  bool operator==(const pending_trial&) const = default;
};

/// The trials that these points still lack, in rounds. Each round takes the points in a seeded
/// random order, so that drift affects all alike. A point that mirrors another comes last.
std::vector<pending_trial> missing_trials(const results& so_far,
                                          const std::vector<std::size_t>& points);

/// Runs trials round by round. Within a round, those that one start of a program can serve follow
/// each other. A point stops at its first failure, which is recorded.
class trial_series {
 public:
  explicit trial_series(const run_context& context);

  /// `draw` selects the arrivals (see trial_seed). Each success goes to `keep`.
  void run(const std::string& noun, std::vector<pending_trial> all_pending, int draw,
           const std::function<void(std::size_t, trial)>& keep);
  [[nodiscard]] bool failed(std::size_t point) const { return failed_.contains(point); }

 private:
  using pending_list = std::span<pending_trial>;

  [[nodiscard]] bool can_run(const pending_trial& pending) const;
  [[nodiscard]] std::string label_of(std::size_t point) const;
  [[nodiscard]] trial_request plan_of(const pending_trial& pending) const;
  [[nodiscard]] model::job job_of(const pending_trial& pending) const;
  [[nodiscard]] pending_list::iterator next_served(pending_list round) const;
  [[nodiscard]] pending_list::iterator next_to_start(pending_list round) const;
  [[nodiscard]] const trial* mirrored_trial(const pending_trial& pending) const;
  void start_next_ahead(pending_list round, pending_list later_rounds);
  trial measure(const pending_trial& pending, const progress& shown);
  void note_for_observing(const pending_trial& pending, const trial& measured);
  void end_start(const pending_trial& pending, trial measured, const progress& shown,
                 const std::function<void(std::size_t, trial)>& keep);
  void record_failure(const pending_trial& pending, trial failure, const progress& shown);

  run_context context_;
  analysis::design design_;
  trial_runner runner_;
  std::string noun_;
  int draw_ = 0;
  /// Points whose last trial the waiting workers have served, with their observed windows.
  std::vector<std::pair<std::size_t, trial_request>> to_observe_;
  std::set<std::size_t> failed_;
  std::set<std::vector<std::string>> outputs_shown_;
};

}  // namespace cotenant::launcher
