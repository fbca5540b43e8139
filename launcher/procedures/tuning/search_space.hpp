#pragma once

#include "launcher/planning/study.hpp"
#include "workloads/tuning_rules.hpp"

namespace cotenant::launcher {

/// The settings that `launcher tune` may try: the workload's knobs, of which one that the user gave
/// keeps its value, or one of its values. Some candidates contradict themselves or this machine,
/// which is for the caller to find.
class search_space {
 public:
  /// Throws input_error if a setting that is not searched has several values, or all are fixed.
  search_space(const model::settings& start, const choice_list& given);

  [[nodiscard]] const model::settings& start() const { return limits_.start; }
  [[nodiscard]] std::vector<std::string> searched() const;
  /// Combinations that tend to win, most likely first.
  [[nodiscard]] std::vector<model::settings> initial_candidates() const;
  /// One step away, in the settings that tend to matter most first.
  [[nodiscard]] std::vector<model::settings> neighbours(const model::settings& from) const;

 private:
  void add(std::vector<model::settings>& to, model::settings from,
           const setting_changes& wanted) const;

  std::unique_ptr<workloads::tuning_rules> rules_;
  workloads::search_limits limits_;
};

}  // namespace cotenant::launcher
