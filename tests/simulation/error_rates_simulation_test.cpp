// A sample of the runs behind the error rates in docs/method.md.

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
