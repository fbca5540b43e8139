#include "tests/support/queue_simulation.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <optional>
#include <random>
#include <utility>

#include "ipc/arrivals.hpp"
#include "ipc/tally.hpp"
#include "launcher/planning/launching/launching.hpp"

namespace cotenant::testing {

namespace {

struct simulated_worker {
  std::optional<ipc::arrivals> arrivals;
  ipc::tally counters;
  ipc::instant free_at;
  bool done = false;

  void serve_next(nanoseconds service, const ipc::window& window) {
    ipc::query_times query{.started = free_at};
    if (arrivals) {
      query = arrivals->take(std::max(free_at, arrivals->next()));
    }
    if (query.started > free_at) {
      counters.last_caught_up = query.started;
    }
    query.submitted = query.started;
    free_at = query.completed = query.started + service;
    if (query.completed >= window.opens) {
      counters.count(query, window);
    }
    done = query.scheduled.value_or(query.started) >= window.closes;
  }
};

}  // namespace

trial queue_simulation::run(const model::scenario& scenario, std::uint64_t seed) const {
  const ipc::instant opens = ipc::instant{} + scenario.common.warmup;
  const ipc::window window{.opens = opens, .closes = opens + scenario.common.duration};
  std::atomic<std::uint64_t> tickets{0};
  ipc::contract contract = launcher::contract_for(scenario, 0, seed);
  std::deque<simulated_worker> workers;
  for (; contract.rank < contract.procs; ++contract.rank) {
    simulated_worker& added = workers.emplace_back();
    if (contract.rate) {
      added.arrivals.emplace(contract, tickets).start(window);
    }
  }

  std::mt19937_64 random{~seed};
  std::exponential_distribution<double> spread;
  const auto next_free = [&]() -> simulated_worker& {
    return *std::ranges::min_element(
        workers, {}, [](const auto& each) { return std::pair{each.done, each.free_at}; });
  };
  while (!next_free().done) {
    next_free().serve_next(from_seconds(mean_service_s * (exponential ? spread(random) : 1)),
                           window);
  }

  trial made{.window_s = to_seconds(scenario.common.duration), .seed = seed};
  for (const simulated_worker& each : workers) {
    made.workers.push_back(
        {.device = "cuda:0",
         .queries = each.counters.queries,
         .latency = latency_histogram{each.counters.latency},
         .backlogged =
             contract.rate && each.counters.last_caught_up < opens + (scenario.common.duration / 4),
         .service = each.counters.service});
  }
  return made;
}

}  // namespace cotenant::testing
