#pragma once

#include <cstdint>

#include "model/results/trial.hpp"
#include "model/scenario/scenario.hpp"

namespace cotenant::testing {

/// A tenant's workers in simulated time, on the real arrivals and counters.
struct queue_simulation {
  double mean_service_s = 0;
  bool exponential = false;

  /// One window of a scenario with one tenant.
  [[nodiscard]] trial run(const model::scenario& scenario, std::uint64_t seed) const;
};

}  // namespace cotenant::testing
