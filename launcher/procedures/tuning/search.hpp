#pragma once

#include <optional>

#include "analysis/statistics/tuning.hpp"
#include "launcher/procedures/tuning/search_space.hpp"

namespace cotenant {

/// Where a search tries its candidates.
class proving_ground {
 public:
  proving_ground() = default;
  proving_ground(const proving_ground&) = delete;
  proving_ground& operator=(const proving_ground&) = delete;
  virtual ~proving_ground() = default;

  [[nodiscard]] virtual bool admits(const settings& candidate) = 0;

  /// Runs one more short trial, and judges all of the candidate's together. Null if it failed.
  virtual std::optional<standing> measure(const settings& candidate) = 0;

  /// What such a trial is expected to take.
  [[nodiscard]] virtual nanoseconds cost_of(const settings& candidate) const = 0;

  /// What the search may still spend, if this is to be measured against the start afterwards.
  [[nodiscard]] virtual nanoseconds time_left(const settings& winner) const = 0;
};

struct search_result {
  settings winner;
  bool exhaustive = true;  ///< Nothing was left untried for lack of time.
};

/// Climbs from the start and the openings, always from the best so far, and then measures the
/// leaders again. Poor candidates get one trial, and their neighbours none. Throws trial_failure if
/// the start cannot be measured.
search_result search_best(const search_space& space, proving_ground& ground);

}  // namespace cotenant
