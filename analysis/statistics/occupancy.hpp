#pragma once

#include <array>
#include <optional>

#include "model/results/timeline.hpp"
#include "model/scenario/scenario.hpp"

namespace cotenant::analysis {

/// How a timeline used the three engines, over all workers.
struct occupancy {
  std::array<double, 4> engines_busy{};  ///< The share of the time with 0, 1, 2 and 3 of them busy.
  std::array<double, 3> busy{};          ///< The share of the time for each engine.
  std::optional<double> measured_us;     ///< Per query. Null for several tenants.
  std::optional<double> ideal_us;        ///< Per query, had the busiest engine never waited.
  int in_flight = 1;                     ///< Queries in flight in each worker.
};

occupancy occupancy_of(const timeline& recorded, const model::scenario& scenario);

/// Cuts the workers' records to the stretch that all of them cover, and starts it at 0.
timeline common_stretch(const std::vector<std::vector<activity>>& workers, bool exact);

}  // namespace cotenant::analysis
