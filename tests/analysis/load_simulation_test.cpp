// How often the verdicts on load are wrong, on seeded queues whose answers are known.

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "analysis/search/highest_rate.hpp"
#include "analysis/statistics/comparison.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/queue_simulation.hpp"

namespace cotenant::testing {
namespace {

const machine_info machine;

point point_of(const std::string& flags) { return plan_from(flags + " -- true").points.front(); }

point simulated(point planned, const queue_simulation& queue, std::int64_t seed) {
  for (int repeat = 0; repeat < planned.scenario.common.repeats; ++repeat) {
    analysis::function_evaluator windows{[&](const model::scenario& scenario, int draw) {
      return queue.run(scenario, trial_seed(seed, repeat, draw));
    }};
    planned.trials.push_back(planned.scenario.tenant_seeking_rate()
                                 ? analysis::highest_rate(windows, planned.scenario)
                                 : queue.run(planned.scenario, trial_seed(seed, repeat)));
    planned.trials.back().repeat = repeat;
  }
  return planned;
}

/// The share of seeded runs of which `holds` is true.
double share_of(std::int64_t runs, const std::function<bool(std::int64_t seed)>& holds) {
  double count = 0;
  for (std::int64_t seed = 1; seed <= runs; ++seed) {
    count += holds(seed) ? 1 : 0;
  }
  return count / static_cast<double>(runs);
}

/// The rate at which the p99 of an M/D/1 queue is `target_s`, by Erlang's formula for the wait.
double md1_limit(double service_s, double target_s) {
  const auto share_within = [&](double rate) {
    double sum = 0;
    for (int k = 0; k * service_s <= target_s - service_s; ++k) {
      const double x = rate * (((k + 1) * service_s) - target_s);
      sum += std::exp(-x) * std::pow(x, k) / std::tgamma(k + 1);
    }
    return (1 - (rate * service_s)) * sum;
  };
  double low = 0;
  double high = 1 / service_s;
  while (high - low > 1e-3) {
    const double middle = (low + high) / 2;
    (share_within(middle) >= 0.99 ? low : high) = middle;
  }
  return low;
}

TEST_CASE("a stable system is seldom called overloaded, and 110% load is caught") {
  const auto [flags, procs, service_s, exponential] =
      GENERATE(Catch::Generators::table<const char*, int, double, bool>(
          {{"--duration 1s --warmup 200ms", 8, 0.02, false},
           {"--duration 1s --warmup 200ms --repeats 10", 8, 0.02, false},
           {"--duration 1s --warmup 200ms", 1, 0.002, true},
           {"--dispatch shared", 4, 0.05, true},
           {"--repeats 1", 1, 0.02, false}}));
  const queue_simulation queue{.mean_service_s = service_s, .exponential = exponential};
  const auto called_overloaded = [&](double load) {
    const point planned = point_of(
        fmt::format("{} --procs {} --rate {}", flags, procs, load * procs / queue.mean_service_s));
    return share_of(100, [&](std::int64_t seed) {
      return analysis::summarise(simulated(planned, queue, seed), machine).tenants[0].overloaded;
    });
  };
  CAPTURE(flags, procs);
  CHECK(called_overloaded(0.75) < 0.05);
  CHECK(called_overloaded(0.9) < 0.05);
  CHECK(called_overloaded(1.1) >= 0.95);
}

TEST_CASE("the interval of rate max covers the exact limit of an M/D/1 queue") {
  const double target_ms = GENERATE(35.0, 75.0);
  const double limit = md1_limit(0.01, target_ms / 1e3);
  const point planned = point_of(fmt::format("--rate max --slo-p99 {}ms", target_ms));
  int above_limit = 0;
  const double covered = share_of(100, [&](std::int64_t seed) {
    const point measured = simulated(planned, {.mean_service_s = 0.01}, seed);
    const auto figures = analysis::summarise(measured, machine).tenants[0];
    const auto bounds = figures.max_rate_ci95.value_or(analysis::interval{});
    above_limit += figures.max_rate > 1.05 * limit ? 1 : 0;
    return bounds.low <= limit && limit <= bounds.high;
  });
  CAPTURE(target_ms, limit);
  CHECK(covered >= 0.9);
  CHECK(above_limit <= 5);
}

TEST_CASE("rate max is seldom called different from itself") {
  const results planned =
      plan_from("compare --by param.x --param x=1,2 --rate max --slo-p99 120ms -- a {x}");
  const queue_simulation queue{.mean_service_s = 0.01, .exponential = true};
  const double different = share_of(100, [&](std::int64_t seed) {
    const std::array points{simulated(planned.points[0], queue, seed),
                            simulated(planned.points[1], queue, seed + 1000)};
    const std::array summaries{analysis::summarise(points[0], machine),
                               analysis::summarise(points[1], machine)};
    const auto compared = analysis::compare_points(planned.comparisons, summaries).at(0);
    // A search that found nothing counts against it too.
    return !compared.ratio_ci95 || compared.outcome == analysis::verdict::faster ||
           compared.outcome == analysis::verdict::slower;
  });
  CHECK(different <= 0.06);
}

TEST_CASE("the intervals of mean and p99 cover those of M/M/1 and M/M/4") {
  // 56 QPS on four workers that take 50 ms. The shared queue's figures are from Erlang's C formula.
  const auto [dispatch, mean_ms, p99_ms] =
      GENERATE(Catch::Generators::table<const char*, double, double>(
          {{"split", 166.67, 767.5}, {"shared", 67.86, 274.6}}));
  const point planned = point_of(
      fmt::format("--procs 4 --rate 56 --duration 60s --repeats 5 --dispatch {}", dispatch));
  const auto covers = [](const std::optional<analysis::interval>& bounds, double exact) {
    return bounds && bounds->low <= exact && exact <= bounds->high;
  };
  const double covered = share_of(50, [&](std::int64_t seed) {
    const point measured = simulated(planned, {.mean_service_s = 0.05, .exponential = true}, seed);
    const auto figures = analysis::summarise(measured, machine).tenants[0];
    return covers(figures.mean_ci95, mean_ms) && covers(figures.p99_ci95, p99_ms);
  });
  CAPTURE(dispatch);
  CHECK(covered >= 0.8);
}

TEST_CASE("it takes 459 queries to show a p99, and more for each one over the target") {
  CHECK_FALSE(analysis::shows_target(458, 0));
  CHECK(analysis::shows_target(459, 0));
  CHECK_FALSE(analysis::shows_target(661, 1));
  CHECK(analysis::shows_target(662, 1));
}

}  // namespace
}  // namespace cotenant::testing
