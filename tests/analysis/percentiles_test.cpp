#include "analysis/verdicts/percentiles.hpp"

#include <memory>

#include "analysis/windows/series.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

/// Latencies of 1 ms, and some of 100 ms.
latency_histogram with_slow_ones(std::uint64_t queries, std::uint64_t slow) {
  const auto recorder = std::make_unique<latency_recorder>();
  recorder->record(std::chrono::milliseconds{1}, queries - slow);
  if (slow > 0) {
    recorder->record(std::chrono::milliseconds{100}, slow);
  }
  return latency_histogram{*recorder};
}

analysis::interval p99_of(const latency_histogram& latency, double clustering = 1,
                          double failed = 0) {
  return analysis::latency_sample{latency, failed, clustering}.bounds(0.01, 0.01);
}

TEST_CASE("it takes 459 independent queries to bound a p99, and more for each slow one") {
  CHECK(std::isinf(p99_of(with_slow_ones(458, 0)).high));
  CHECK(p99_of(with_slow_ones(459, 0)).high == Approx(1));
  CHECK(p99_of(with_slow_ones(600, 1)).high == Approx(100));
  CHECK(p99_of(with_slow_ones(700, 1)).high < 2);
}

TEST_CASE("no clustering excuses a run in which half of the queries are slow") {
  CHECK(p99_of(with_slow_ones(3000, 1500), 1e4).low > 99);
  CHECK(p99_of(with_slow_ones(3000, 900), 1e4).low < 2);
}

TEST_CASE("slow queries that come in clusters prove less, either way") {
  const latency_histogram within = with_slow_ones(10'000, 50);
  CHECK(p99_of(within).high < 2);
  CHECK(p99_of(within, 25).high > 99);
  const latency_histogram beyond = with_slow_ones(10'000, 200);
  CHECK(p99_of(beyond).low > 99);
  CHECK(p99_of(beyond, 100).low < 2);
}

TEST_CASE("a failed query is slower than any limit") {
  CHECK(std::isinf(p99_of(with_slow_ones(1000, 0), 1, 50).low));
  CHECK(p99_of(with_slow_ones(1000, 0), 1, 1).high < 2);
}

TEST_CASE("a start that differs is a transient, and a stall or a trend is none") {
  const auto length = [](const std::vector<double>& values) {
    return analysis::length_of_transient(values);
  };
  CHECK(length({9, 9, 8, 9, 9, 5, 3, 3, 3.1, 3, 3, 3}) == 6);
  CHECK(length({1, 2, 2.5, 3, 3, 3, 3, 3, 3, 3}) == 3);
  CHECK(length({3, 3.1, 3, 9, 3, 3, 3.1, 3, 3, 3.1, 3, 3}) == 0);
  CHECK(length({3, 3, 3, 3, 3, 3, 3, 3}) == 0);
}

TEST_CASE("a percentile's target is read as people type it, or refused with the cause") {
  const auto targets = settings_from("slo=First_Token:P99.9=0.5s").latency_targets();
  REQUIRE(targets.size() == 1);
  CHECK(targets[0].name == "first-token:p99.9");
  CHECK(targets[0].limit_ms() == 500);
  CHECK_THROWS_WITH(settings_from("slo=ttft:p95=1s"), contains("names no latency"));
  CHECK_THROWS_WITH(settings_from("slo=latency:95=1s"), contains("no percentile"));
  CHECK_THROWS_WITH(settings_from("slo=latency:p100=1s"), contains("outside"));
  CHECK_THROWS_WITH(settings_from("slo=latency:p95=200"), contains("unit"));
}

}  // namespace
}  // namespace cotenant::testing
