#pragma once

#include <map>
#include <string>

#include "ipc/system/clock.hpp"
#include "launcher/planning/study.hpp"

namespace cotenant::launcher {

/// Divides `tune`'s time between the search and the trials that confirm it, and learns what a
/// trial costs on this machine. The loading of a user's program is not charged.
class time_budget {
 public:
  /// Windows that the user did not give are scaled to `whole`. Throws input_error if it is too
  /// short even to confirm a result.
  time_budget(nanoseconds total, ipc::instant began, model::settings start,
              const choice_list& given);

  [[nodiscard]] model::settings for_searching(model::settings settings) const;
  [[nodiscard]] model::settings for_confirming(model::settings settings) const;

  /// Takes note of what one of the search's trials took beside its windows. Throws input_error if
  /// the first shows the budget to be far too short.
  void charge(const model::settings& settings, nanoseconds overhead, double qps);

  /// Takes note of a window that lasted until its jobs had run, which no setting foretells.
  void note_run(nanoseconds window) { longest_run_ = std::max(longest_run_, window); }

  /// Leaves time spent outside the windows uncharged, if the workload is slow to load.
  void exclude(nanoseconds overhead) { excluded_ += slow_to_load_ ? overhead : nanoseconds{}; }

  [[nodiscard]] nanoseconds whole() const { return total_; }
  [[nodiscard]] nanoseconds spent() const { return ipc::now() - began_ - excluded_; }
  [[nodiscard]] nanoseconds search_trial_cost(const model::settings& settings) const;
  [[nodiscard]] nanoseconds left_for_searching(const model::settings& winner) const;

  /// As given; or else as many as there is time for, within limits.
  [[nodiscard]] int confirming_repeats(const model::settings& winner) const;

 private:
  void refuse_over(nanoseconds limit, nanoseconds used) const;
  [[nodiscard]] nanoseconds guessed_overhead(const model::settings& settings) const;
  [[nodiscard]] nanoseconds overhead_of(const model::settings& settings) const;
  [[nodiscard]] nanoseconds confirming_pair(const model::settings& winner) const;

  nanoseconds total_;
  ipc::instant began_;
  model::settings start_;
  nanoseconds duration_;  ///< The window of a confirming trial.
  nanoseconds warmup_;    ///< The warm-up of a confirming trial.
  bool repeats_given_;
  bool slow_to_load_;
  nanoseconds excluded_{};
  nanoseconds longest_run_{};
  double best_qps_ = 0;
  std::map<std::string, nanoseconds> overheads_;  ///< The greatest seen, by candidate.
  nanoseconds guessed_so_far_{};
  nanoseconds seen_so_far_{};
};

}  // namespace cotenant::launcher
