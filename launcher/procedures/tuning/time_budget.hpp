#pragma once

#include <map>
#include <optional>
#include <string>

#include "ipc/system/clock.hpp"
#include "launcher/planning/study.hpp"
#include "model/results/results.hpp"

namespace cotenant::launcher {

/// Divides `tune`'s time between the search and the trials that confirm it, and learns what a
/// trial costs on this machine. The loading of a user's program is not charged.
class time_budget {
 public:
  /// Windows that the user did not give are scaled to `total`. Throws input_error if that is too
  /// short even to confirm a result.
  time_budget(nanoseconds total, ipc::instant began, model::scenario start,
              const choice_list& given, tuning_goal goal);

  [[nodiscard]] model::scenario for_searching(model::scenario scenario) const;
  [[nodiscard]] model::scenario for_confirming(model::scenario scenario) const;

  /// Notes the time that a trial of the search took outside its windows. Throws input_error if the
  /// first trial shows that the budget is far too short.
  void charge(const model::scenario& scenario, nanoseconds overhead, double qps);

  /// Takes note of windows that were run before the search was resumed.
  void charge_earlier(nanoseconds windows) { excluded_ -= windows; }

  /// Notes the length of a window that stayed open until its jobs had run.
  void note_run(nanoseconds window) { longest_run_ = std::max(longest_run_, window); }

  /// Leaves time spent outside the windows uncharged, if the workload is slow to load.
  void exclude(nanoseconds overhead) { excluded_ += slow_to_load_ ? overhead : nanoseconds{}; }

  /// The time for which a winner's fresh trials are meant to count queries.
  [[nodiscard]] nanoseconds fresh_time() const { return start_.common.repeats * duration_; }
  /// The same with their warm-ups.
  [[nodiscard]] nanoseconds fresh_running_time() const {
    return start_.common.repeats * (warmup_ + duration_);
  }
  /// The time for which the first winner can count queries, if it needs longer.
  [[nodiscard]] nanoseconds longest_fresh_time() const;
  [[nodiscard]] nanoseconds whole() const { return total_; }
  [[nodiscard]] nanoseconds spent() const { return ipc::now() - began_ - excluded_; }
  [[nodiscard]] nanoseconds search_trial_cost(const model::scenario& scenario) const;
  [[nodiscard]] nanoseconds left_for_searching(const model::scenario& winner) const;

  /// The repeats that the user gave, or else as many as there is time for, up to five.
  [[nodiscard]] int confirming_repeats(const model::scenario& winner) const;

 private:
  void refuse_over(nanoseconds limit, nanoseconds used) const;
  [[nodiscard]] nanoseconds guessed_overhead(const model::scenario& scenario) const;
  [[nodiscard]] nanoseconds overhead_of(const model::scenario& scenario) const;
  [[nodiscard]] nanoseconds confirming_pair(const model::scenario& winner) const;

  nanoseconds total_;
  ipc::instant began_;
  model::scenario start_;
  nanoseconds duration_;  ///< The window of a confirming trial.
  nanoseconds warmup_;    ///< The warm-up of a confirming trial.
  bool repeats_given_;
  bool slow_to_load_;
  bool tails_count_;
  nanoseconds excluded_{};
  nanoseconds longest_run_{};
  double best_qps_ = 0;
  std::map<std::string, nanoseconds> overheads_;  ///< The greatest seen, by candidate.
  nanoseconds guessed_so_far_{};
  nanoseconds seen_so_far_{};
};

}  // namespace cotenant::launcher
