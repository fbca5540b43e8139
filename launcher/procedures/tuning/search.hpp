#pragma once

#include <optional>

#include "analysis/runs/tuning.hpp"
#include "launcher/procedures/tuning/search_space.hpp"

namespace cotenant::launcher {

/// Where a search tries its candidates.
class evaluator : public immovable {
 public:
  [[nodiscard]] virtual bool admits(const model::settings& candidate) = 0;

  /// Runs one more short trial, and judges all of the candidate's together. Null if it failed.
  virtual std::optional<analysis::score> measure(const model::settings& candidate) = 0;

  /// What such a trial is expected to take.
  [[nodiscard]] virtual nanoseconds cost_of(const model::settings& candidate) const = 0;

  /// What the search may still spend, if this is to be measured against the start afterwards.
  [[nodiscard]] virtual nanoseconds time_left(const model::settings& winner) const = 0;
};

struct search_result {
  model::settings winner;
  bool exhaustive = true;  ///< Nothing was left untried for lack of time.
};

/// Climbs from the start and the initial candidates, always from the best so far, and then measures
/// the leaders again. A poor candidate gets one trial, and its neighbours are not tried. Throws
/// trial_failure if the start cannot be measured.
search_result search_best(const search_space& space, launcher::evaluator& evaluator);

}  // namespace cotenant::launcher
