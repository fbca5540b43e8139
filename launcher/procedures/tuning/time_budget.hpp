#pragma once

#include <map>
#include <string>

#include "ipc/system/clock.hpp"
#include "launcher/planning/study.hpp"

namespace cotenant {

/// Divides `tune`'s time between the search and the trials that confirm it, and learns what a
/// trial costs on this machine. The loading of a user's program is not charged.
class time_budget {
 public:
  /// Windows that the user did not give are scaled to `whole`. Throws input_error if it is too
  /// short even to confirm a result.
  time_budget(nanoseconds whole, instant began, settings start, const choice_list& given);

  [[nodiscard]] settings for_searching(settings values) const;
  [[nodiscard]] settings for_confirming(settings values) const;

  /// Takes note of what one of the search's trials took beside its windows. Throws input_error if
  /// the first shows the budget to be far too short.
  void charge(const settings& values, nanoseconds overhead, double qps);

  /// Leaves out a time that passed in loading a program.
  void excuse(nanoseconds loading) { excused_ += loading; }

  [[nodiscard]] nanoseconds whole() const { return whole_; }
  [[nodiscard]] nanoseconds spent() const { return now() - began_ - excused_; }
  [[nodiscard]] nanoseconds search_trial_cost(const settings& values) const;
  [[nodiscard]] nanoseconds left_for_searching(const settings& winner) const;

  /// As given; or else as many as there is time for, within limits.
  [[nodiscard]] int confirming_repeats(const settings& winner) const;

 private:
  void refuse_over(nanoseconds limit, nanoseconds used) const;
  [[nodiscard]] nanoseconds guessed_overhead(const settings& values) const;
  [[nodiscard]] nanoseconds overhead_of(const settings& values) const;
  [[nodiscard]] nanoseconds confirming_pair(const settings& winner) const;

  nanoseconds whole_;
  instant began_;
  settings asked_;
  settings start_;  ///< The same, with the windows that confirm.
  bool repeats_given_;
  nanoseconds excused_{};
  double best_qps_ = 0;
  std::map<std::string, nanoseconds> overheads_;  ///< The greatest seen, by candidate.
  nanoseconds guessed_so_far_{};
  nanoseconds seen_so_far_{};
};

}  // namespace cotenant
