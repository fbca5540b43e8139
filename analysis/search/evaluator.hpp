#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/runs/score.hpp"
#include "model/support/immovable.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {

/// Where a search tries its candidates.
class evaluator : public immovable {
 public:
  [[nodiscard]] virtual bool admits(const model::scenario& candidate) = 0;

  /// Runs one more short trial, and judges all of the candidate's together. Null if it failed.
  virtual std::optional<analysis::score> measure(const model::scenario& candidate) = 0;

  /// For the candidate that was measured last: its score, with what the observer sees of it.
  virtual std::optional<analysis::score> observe(const model::scenario& candidate) = 0;

  /// What a trial is expected to take.
  [[nodiscard]] virtual nanoseconds cost_of(const model::scenario& candidate) const = 0;

  /// What the search may still spend, if this is to be measured afresh afterwards.
  [[nodiscard]] virtual nanoseconds time_left(const model::scenario& winner) const = 0;
};

struct search_result {
  model::scenario winner;
  bool exhaustive = true;  ///< Nothing was left untried for lack of time.
  std::vector<skipped_step> skipped;
};

}  // namespace cotenant::launcher
