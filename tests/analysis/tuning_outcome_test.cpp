#include "analysis/report/decision/decision.hpp"
#include "analysis/report/report.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

/// A start and a winner. Each query takes 1 / QPS, so more QPS is also a lower p99.
model::results tuned(const std::string& flags, const std::vector<double>& start,
                     const std::vector<double>& winner) {
  model::results results = plan_from("--inflight 1,4 --hw-queues 8 " + flags);
  add_trials(results.points[0], start);
  add_trials(results.points[1], winner);
  results.comparisons.push_back({.baseline = 0, .candidate = 1, .by = std::string{by_tuning}});
  return results;
}

TEST_CASE("the winner is recommended only if the fresh trials favour it") {
  CHECK(analysis::analyse(tuned("", {100, 101, 99}, {200, 201, 199})).tunings.at(0).recommended ==
        1);
  CHECK(analysis::analyse(tuned("", {100, 101, 99}, {80, 81, 79})).tunings.at(0).recommended == 0);
  CHECK(analysis::analyse(tuned("", {100, 100.1, 99.9}, {100.5, 100.6, 100.4}))
            .tunings.at(0)
            .recommended == 0);
  // More QPS on average, but only within the noise, and with the longer tail.
  CHECK(analysis::analyse(tuned("", {100, 101, 99}, {60, 110, 160})).tunings.at(0).recommended ==
        0);
}

TEST_CASE("the advice has the command line and the environment") {
  const model::results results = tuned("--slo-p99 8ms --env A=b", {100, 101, 99}, {200, 201, 199});
  const analysis::tuning_outcome outcome = analysis::analyse(results).tunings.at(0);
  CHECK(outcome.target_met == true);
  CHECK(outcome.command ==
        words_of("launcher --hw-queues 8 --backend cuda --env A=b --inflight 4 --slo-p99 8ms"));
  CHECK(outcome.deployment.at(0).variables ==
        std::map<std::string, std::string>{{"A", "b"}, {"CUDA_DEVICE_MAX_CONNECTIONS", "8"}});
}

TEST_CASE("an undecided winner comes with a command that measures it for long enough") {
  const model::results results = tuned("--slo-p99 1h", {100}, {200});
  const analysis::next_step next = analysis::decision_of(analysis::analyse(results)).next;
  CHECK(std::ranges::count(next.command, "--duration") == 1);
  CHECK(std::ranges::count(next.command, "tune") == 0);
}

TEST_CASE("under overload settings are ranked and compared by QPS") {
  model::results results = tuned("--rate 200", {50, 51, 49}, {100, 101, 99});
  overload(results.points[0]);
  overload(results.points[1]);
  const analysis::report report = analysis::analyse(results);
  CHECK(analysis::rating_of(report.points[1]).value_or(analysis::rating{}).merit == Approx(100));
  CHECK(report.tunings.at(0).gain.value_or(analysis::comparison{}).metric ==
        &analysis::figure_named("qps"));
  CHECK(report.tunings.at(0).recommended == 1);
}

TEST_CASE("a candidate with no latency sample does not meet a target") {
  model::results results = tuned("--slo-p99 1s", {100}, {200});
  results.points[1].trials.front().workers.front().latency = {};
  const analysis::report report = analysis::analyse(results);
  CHECK(analysis::rating_of(report.points[0])
            .value_or(analysis::rating{})
            .beats(analysis::rating_of(report.points[1])
                       .value_or(analysis::rating{.level = analysis::attainment::on_target,
                                                  .merit = 1e9})));
}

}  // namespace
}  // namespace cotenant::testing
