#pragma once

#include <map>
#include <optional>
#include <string>

#include "analysis/runs/choosing/rating.hpp"
#include "analysis/search/evaluator.hpp"
#include "launcher/procedures/procedures.hpp"
#include "launcher/procedures/trial_runner.hpp"
#include "launcher/procedures/tuning/time_budget.hpp"

namespace cotenant::launcher {

/// Measures candidates on this machine, and records each as a point. Trials that the journal has
/// already, from a search that was cut short, are taken from there. Programs stay loaded for the
/// next candidate that they can serve.
class trial_evaluator final : public analysis::evaluator {
 public:
  /// The journal's first point is the start.
  trial_evaluator(const run_context& context, time_budget& budget);

  bool admits(const model::scenario& candidate) override;
  trial run(const model::scenario& candidate, int draw) override;
  std::vector<tenant_observation> observe(const model::scenario& candidate) override;
  [[nodiscard]] nanoseconds cost_of(const model::scenario& candidate) const override {
    return budget_->search_trial_cost(candidate);
  }
  [[nodiscard]] nanoseconds time_left(const model::scenario& winner) const override {
    return budget_->left_for_searching(winner);
  }

  /// Ends the workers that are waiting for another candidate.
  void end_workers();

 private:
  std::size_t point_of(const model::scenario& candidate);
  trial run_trial(std::size_t index, int draw);
  void show(const model::scenario& candidate, const trial& measured,
            const std::optional<analysis::rating>& rated) const;

  run_context context_;
  time_budget* budget_;
  trial_runner runner_;
  std::map<std::string, std::size_t> points_;
  std::map<std::size_t, std::size_t> trials_used_;  ///< By point.
};

}  // namespace cotenant::launcher
