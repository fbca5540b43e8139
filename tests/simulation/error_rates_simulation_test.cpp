// A sample of the runs behind the error rates in docs/method.md.

#include <array>

#include "analysis/lists.hpp"
#include "analysis/statistics/summary.hpp"
#include "model/scenario/job.hpp"
#include "tests/simulation/verdict_rates.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

// With so few runs, a rate of 2% gives one or two now and then, and one of 90% gives 85%.
constexpr int runs = 30;
constexpr double seldom = 0.04;
constexpr double mostly = 0.85;

TEST_CASE("targets are judged rightly at 80% load") {
  const queue_model queue = GENERATE(from_range(reference_queues()));
  CAPTURE(queue.name);
  const double p99 = queue.true_p99_ms(0.8, 2e6);
  const verdict_rates under = rates_at(queue, 0.8, p99, 0.9 * p99, runs);
  const verdict_rates over = rates_at(queue, 0.8, p99, 1.5 * p99, runs);
  CHECK(under.met < seldom);
  CHECK(over.met > mostly);
  CHECK(over.missed == 0);
  CHECK((under.covered + over.covered) / 2 > mostly);

  const search_rates search = search_rates_at(queue, 0.8, p99, runs);
  CHECK(search.above_limit < seldom);
  CHECK(search.median_of_limit > 0.85);
  CHECK(search.longest_s < 260);
}

TEST_CASE("a search's winner is judged as rightly at its planned time as later") {
  const queue_model queue = GENERATE(from_range(reference_queues()));
  CAPTURE(queue.name);
  const double p99 = queue.true_p99_ms(0.8, 2e6);
  CHECK(rates_at(queue, 0.8, p99, 0.9 * p99, runs, /*is_winner=*/true).met < seldom);
  // Its budget is a third of a plain run's, so the target has more room.
  CHECK(rates_at(queue, 0.8, p99, 2 * p99, runs, /*is_winner=*/true).met > mostly);
}

TEST_CASE("a winner's trials go past their plan only for a target that may yet be shown met") {
  const queue_model queue{.mean_s = 0.0013, .spread = service_spread::fixed};
  const double p99 = queue.true_p99_ms(0.4, 2e6);
  const auto with_target = [&](double factor) {
    return rates_at(queue, 0.4, p99, factor * p99, runs, /*is_winner=*/true);
  };
  // The plan is for 24 s, and the budget for 81 s.
  const verdict_rates clear = with_target(1.6);
  CHECK(clear.met > 0.99);
  CHECK(clear.mean_s < 28);
  const verdict_rates near = with_target(1.15);
  CHECK(near.met > mostly);
  CHECK(near.mean_s > 30);
  CHECK(near.mean_s < 50);
  CHECK(with_target(1).mean_s < 40);
}

/// A winner at 40 QPS, whose three starts behave like these queues.
point winner_of(const std::array<queue_model, 3>& starts, int seed) {
  point made =
      starts[0].planned("--rate 40 --arrival uniform --slo-p99 18ms --duration 2s+ --budget 80s");
  made.planned_s = 24;
  for (int repeat = 0; const queue_model& each : starts) {
    if (const auto terms = analysis::terms_for(made)) {
      made.trials.push_back(each.run(made.scenario, *terms, trial_seed(seed, repeat)));
      made.trials.back().repeat = repeat++;
    }
  }
  return made;
}

TEST_CASE("a winner's start that misses the target is not cut short and outweighed by the others") {
  const queue_model good{.mean_s = 0.001, .spread = service_spread::fixed};
  const queue_model bad{.mean_s = 0.007};
  int met = 0;
  double second_window_s = 0;
  for (int seed = 1; seed <= runs; ++seed) {
    const point measured = winner_of({good, bad, good}, seed);
    met += analysis::summarise(measured, {}).tenants[0].target_met == true ? 1 : 0;
    second_window_s += measured.trials.at(1).window_s / runs;
  }
  CHECK(second_window_s > 10);
  CHECK(met == 0);
}

TEST_CASE("a winner gives up on a tail that only a gap keeps under the target") {
  // Each stall holds up three queries in 400.
  const queue_model stalling{.mean_s = 0.001, .spread = service_spread::fixed, .stall_s = 0.0735};
  double seconds = 0;
  for (int seed = 1; seed <= runs; ++seed) {
    const point measured = winner_of({stalling, stalling, stalling}, seed);
    seconds += analysis::sum_of(measured.trials, &trial::running_s) / runs;
  }
  CHECK(seconds < 55);
}

TEST_CASE("a search on a slow server ends with a rate, and not with one that is too high") {
  const queue_model queue = GENERATE(from_range(slow_queues()));
  CAPTURE(queue.name);
  const search_rates search = search_rates_at(queue, 0.8, queue.true_p99_ms(0.8, 1e6), runs);
  CHECK(search.found > mostly);
  CHECK(search.above_limit < seldom);
}

TEST_CASE("110% load is overload, and 90% is not") {
  const queue_model queue = GENERATE(from_range(reference_queues()));
  CAPTURE(queue.name);
  CHECK(rates_at(queue, 1.1, 0, 0, runs).overloaded > 0.95);
  CHECK(rates_at(queue, 0.9, 0, 0, runs).overloaded == 0);
}

}  // namespace
}  // namespace cotenant::testing
