// Default settings on queues whose right answers follow from arithmetic.

#include <fmt/format.h>

#include "analysis/causes/cautions.hpp"
#include "analysis/lists.hpp"
#include "analysis/statistics/summary.hpp"
#include "tests/simulation/queue_model.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

const queue_model twenty_a_second{
    .mean_s = 0.05, .spread = service_spread::fixed, .is_server = true};

/// 400 tokens of 10 ms, and 0.5 ms more for each request in the batch.
const queue_model batching{.mean_s = 4,
                           .spread = service_spread::fixed,
                           .slots = 256,
                           .is_server = true,
                           .crowding_s = 0.2};

std::vector<analysis::tenant_summary> runs_of(const queue_model& queue, const std::string& flags,
                                              int runs = 20) {
  const point planned = queue.planned(flags);
  std::vector<analysis::tenant_summary> all;
  for (int seed = 1; seed <= runs; ++seed) {
    all.push_back(analysis::summarise(queue.measured(planned, seed), {}).tenants.front());
  }
  return all;
}

auto count_of(const std::vector<analysis::tenant_summary>& runs,
              std::optional<bool> analysis::tenant_summary::* verdict, bool value) {
  return std::ranges::count(runs, std::optional{value}, verdict);
}

constexpr std::optional<bool> analysis::tenant_summary::* keeps_up =
    &analysis::tenant_summary::keeps_up;
constexpr auto met = &analysis::tenant_summary::target_met;

TEST_CASE("four replicas of 10 QPS do not carry 41, and five do") {
  const bool is_server = GENERATE(false, true);
  queue_model replicas{
      .mean_s = 0.1, .spread = service_spread::fixed, .slots = 4, .is_server = is_server};
  CHECK(count_of(runs_of(replicas, "--rate 41 --slo-p99 2s"), met, true) == 0);
  replicas.slots = 5;
  CHECK(count_of(runs_of(replicas, "--rate 41 --slo-p99 2s"), met, true) == 20);
}

TEST_CASE("the highest rate is under the capacity, however lax the target") {
  auto rates = analysis::mapped(runs_of(twenty_a_second, "--rate max --slo-p99 2s"),
                                [](const auto& each) { return each.max_rate.value_or(0); });
  std::ranges::sort(rates);
  CHECK(rates.front() > 10);
  CHECK(rates[rates.size() / 2] > 0.85 * 18.9);
  CHECK(rates.back() < 18.9);
}

TEST_CASE("a server that collapses under a backlog is not held to what it then serves") {
  const queue_model fragile{
      .mean_s = 0.01, .spread = service_spread::fixed, .is_server = true, .collapses_at = 25};
  auto rates = analysis::mapped(runs_of(fragile, "--rate max --slo-p99 500ms"),
                                [](const auto& each) { return each.max_rate.value_or(0); });
  std::ranges::sort(rates);
  CHECK(rates[rates.size() / 2] > 50);
  CHECK(rates.back() < 100);
}

TEST_CASE("a server at 110% never keeps up") {
  queue_model queue = twenty_a_second;
  queue.spread = service_spread::exponential;
  const auto runs = runs_of(queue, "--rate 22 --repeats 1");
  CHECK(count_of(runs, keeps_up, true) == 0);
  CHECK(count_of(runs, keeps_up, false) >= 19);
}

TEST_CASE("a p99 of 461 ms does not meet a target of 380 ms, in long windows or in short") {
  const std::string windows = GENERATE("", "--duration 10s --warmup 2s");
  CHECK(count_of(runs_of({.mean_s = 0.02}, "--rate 40 --slo-p99 380ms " + windows, 100), met,
                 true) <= 2);
}

TEST_CASE("a batching server that is still filling is not overloaded") {
  const std::string arrival = GENERATE("poisson", "uniform");
  const auto runs = runs_of(batching, "--rate 3 --arrival " + arrival);
  CHECK(count_of(runs, keeps_up, false) == 0);
  CHECK(count_of(runs, keeps_up, true) >= 18);
  CHECK(analysis::sum_of(runs, &analysis::tenant_summary::mean_qps) / 20 ==
        Approx(3).epsilon(0.05));
  CHECK(count_of(runs_of(batching, "--rate 4.1 --duration 40s --repeats 1"), keeps_up, false) == 0);
}

TEST_CASE("a server whose answers outlast the usual window is overloaded at 130%") {
  const queue_model slow{
      .mean_s = 20, .spread = service_spread::fixed, .slots = 200, .is_server = true};
  for (const analysis::tenant_summary& each : runs_of(slow, "--rate 13")) {
    CHECK(each.overloaded());
    CHECK(each.mean_qps() == Approx(10).epsilon(0.1));
  }
}

TEST_CASE("a cold start is left out, and its length is named") {
  queue_model queue = twenty_a_second;
  queue.cold_s = GENERATE(3, 8, 14);
  const point measured = queue.measured(queue.planned(""), 1);
  const machine_info anywhere;
  const analysis::point_summary summary = analysis::summarise(measured, anywhere);
  CHECK(summary.total.mean_qps() == Approx(20).epsilon(0.01));
  const auto cautions = analysis::cautions_for(summary);
  const auto found = std::ranges::find(cautions, caution_kind::settled_late, &caution::kind);
  REQUIRE(found != cautions.end());
  CHECK(found->numbers[0] == Approx(queue.cold_s).margin(0.6));
}

TEST_CASE("the backlog of a cold start does not miss a target") {
  queue_model queue = twenty_a_second;
  queue.cold_s = 8;
  CHECK(count_of(runs_of(queue, "--rate 12 --slo-p99 1s"), met, true) >= 18);
}

TEST_CASE("a server that stalls for a fifth of the time keeps up, and misses its target") {
  const queue_model queue{
      .mean_s = 0.02, .spread = service_spread::fixed, .is_server = true, .stall_s = 2};
  const auto runs = runs_of(queue, "--rate 15 --slo-p99 400ms");
  CHECK(count_of(runs, keeps_up, false) == 0);
  CHECK(count_of(runs, met, false) >= 18);
}

TEST_CASE("a long queue at the start is not taken for a cold start") {
  // At 95% load the true p99 is 2.25 s.
  CHECK(count_of(runs_of(twenty_a_second, "--rate 19 --slo-p99 2s", 50), met, true) <= 2);
}

TEST_CASE("a clear case takes less than three windows of 10 s with their warm-ups") {
  const std::string flags = GENERATE("", "--rate 100 --slo-p99 100ms", "--rate 100 --slo-p99 1ms");
  const queue_model quick{.mean_s = 0.002, .is_server = true};
  const point measured = quick.measured(quick.planned(flags), 1);
  CHECK(measured.trials.size() == 3);
  CHECK(analysis::sum_of(measured.trials, &trial::running_s) < 36);
}

TEST_CASE("a given window is obeyed, and an undecided point keeps to its budget") {
  const queue_model queue{.mean_s = 0.02};
  for (const trial& each :
       queue.measured(queue.planned("--rate 45 --duration 7s --warmup 1s"), 1).trials) {
    CHECK(each.window_s == Approx(7));
    CHECK(each.warmup_s == Approx(1));
  }
  const point measured = queue.measured(queue.planned("--rate 40 --slo-p99 470ms --budget 50s"), 1);
  CHECK_FALSE(analysis::summarise(measured, {}).total.target_met.has_value());
  CHECK(analysis::sum_of(measured.trials, &trial::running_s) == Approx(45).margin(7));
}

TEST_CASE("a target may be for any percentile, and goodput counts the queries within it") {
  // In this M/M/1 queue the latency is exponential with a mean of 4 ms, so its p90 is 9.2 ms.
  const queue_model queue{.mean_s = 0.002};
  const analysis::tenant_summary lax =
      runs_of(queue, "--rate 250 --slo latency:p90=12ms", 1).front();
  CHECK(lax.target_met == true);
  CHECK(lax.goodput_qps.value_or(0) == Approx(250 * (1 - std::exp(-3))).epsilon(0.03));
  CHECK(runs_of(queue, "--rate 250 --slo latency:p90=7ms", 1).front().target_met == false);
}

}  // namespace
}  // namespace cotenant::testing
