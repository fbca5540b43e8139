#pragma once

#include <map>
#include <string>

#include "analysis/search/evaluator.hpp"
#include "launcher/procedures/procedures.hpp"

namespace cotenant::launcher {

/// Predicts the candidates of a search from their tenants' profiles, and records nothing. It admits
/// those that the profiles cover and that this machine could run. The fresh draw is
/// simulated at length.
class prediction_evaluator final : public analysis::evaluator {
 public:
  explicit prediction_evaluator(worker_launcher& launcher) : launcher_(&launcher) {}

  /// Why a candidate cannot be predicted. Null if it can.
  std::optional<std::string> obstacle_to(const model::scenario& candidate);

  bool admits(const model::scenario& candidate) override { return !obstacle_to(candidate); }
  trial run(const model::scenario& candidate, int draw) override;
  std::vector<tenant_observation> observe(const model::scenario& candidate) override;

 private:
  model::scenario as_predicted(model::scenario candidate);

  worker_launcher* launcher_;
  std::map<std::string, trial> known_;
};

}  // namespace cotenant::launcher
