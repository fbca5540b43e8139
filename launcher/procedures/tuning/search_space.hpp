#pragma once

#include "analysis/search/strategies.hpp"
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
  /// It refers to this object.
  [[nodiscard]] analysis::landscape landscape() const;

 private:
  [[nodiscard]] std::vector<model::scenario> neighbours(const model::settings& from) const;
  void add(std::vector<model::scenario>& to, model::settings from,
           const setting_changes& wanted) const;

  std::unique_ptr<workloads::tuning_rules> rules_;
  workloads::search_limits limits_;
};

}  // namespace cotenant::launcher
