#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "analysis/search/corrections.hpp"
#include "launcher/procedures/procedures.hpp"

namespace cotenant::launcher {

/// Predicts the candidates of a search from their tenants' profiles, and records nothing. It admits
/// those that the profiles cover and that this machine could run.
class prediction_evaluator final : public analysis::forecaster {
 public:
  explicit prediction_evaluator(worker_launcher& launcher) : launcher_(&launcher) {}

  /// Why a candidate cannot be predicted. Null if it can.
  std::optional<std::string> obstacle_to(const model::scenario& candidate);

  bool admits(const model::scenario& candidate) override { return !obstacle_to(candidate); }
  trial run(const model::scenario& candidate, int draw) override;
  std::vector<trial> run_at_length(const model::scenario& candidate) override;
  trial run_like(const model::scenario& candidate, const trial& measured) override;
  std::vector<tenant_observation> observe(const model::scenario& candidate) override;

 private:
  model::scenario as_predicted(model::scenario candidate);

  worker_launcher* launcher_;
  std::map<std::pair<std::string, std::uint64_t>, trial> known_;  ///< By identity and seed.
};

}  // namespace cotenant::launcher
