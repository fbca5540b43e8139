#pragma once

#include "analysis/search/strategies.hpp"
#include "launcher/planning/study.hpp"
#include "workloads/tuning_rules.hpp"

namespace cotenant::launcher {

/// The settings that `launcher tune` may try, which are the workload's knobs. A knob that the user
/// gave is kept to the given values. The caller must check that a candidate can run.
class search_space {
 public:
  /// Throws input_error if a setting that is not searched has several values, or all are fixed.
  search_space(const model::settings& start, const choice_list& given);

  [[nodiscard]] const model::settings& start() const { return limits_.start; }
  [[nodiscard]] std::vector<std::string> searched() const;
  /// The result refers to this object.
  [[nodiscard]] analysis::landscape landscape() const;

 private:
  [[nodiscard]] std::vector<model::scenario> neighbours(const model::settings& from) const;
  void add(std::vector<model::scenario>& to, model::settings from,
           const setting_changes& wanted) const;

  std::unique_ptr<workloads::tuning_rules> rules_;
  workloads::search_limits limits_;
};

}  // namespace cotenant::launcher
