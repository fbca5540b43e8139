#pragma once

#include <functional>
#include <vector>

#include "analysis/prediction/simulated_worker.hpp"

namespace cotenant::analysis {

/// The workers of one scenario, on their machine.
struct mix_plan {
  simulation::card card;
  double cpus = 1;
  std::vector<worker_plan> workers;
  /// Called now and then in a long simulation, which it may end by throwing.
  std::function<void()> keep_going;
};

struct window_plan {
  nanoseconds warmup{};
  nanoseconds length{};
  nanoseconds recorded{};  ///< The stretch from its opening whose operations are kept.
};

struct simulated_window {
  struct worker {
    worker_result result;
    std::optional<double> service_ns;
    double recorded_queries = 0;
    std::vector<served_query> served;
  };

  std::vector<worker> workers;
  nanoseconds length{};
  model::recording recording;
  std::uint64_t events = 0;
};

/// Stretches each worker's random arrivals so that its window has as many as its rate promises.
void take_luck_out_of_rates(mix_plan& mix, const window_plan& window);

simulated_window simulate(const mix_plan& mix, const window_plan& window);

}  // namespace cotenant::analysis
