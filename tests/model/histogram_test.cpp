#include "model/results/histogram.hpp"

#include <cmath>
#include <random>

#include "model/support/json.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE("merged histograms give every percentile within 1%, and survive JSON") {
  std::mt19937_64 random{GENERATE(range(0U, 20U))};
  std::vector<std::int64_t> all;
  latency_histogram merged;
  for (int worker = 0; worker < 5; ++worker) {
    latency_recorder recorder;
    std::lognormal_distribution<double> ns{5.0 + static_cast<double>(random() % 15), 1};
    for (auto count = 1 + (random() % 2000); count > 0; --count) {
      recorder.record(nanoseconds{all.emplace_back(std::llround(ns(random)) + 1)});
    }
    merged.merge(json(latency_histogram{recorder}).get<latency_histogram>());
  }
  std::ranges::sort(all);
  REQUIRE(merged.count() == all.size());
  for (const double share : {0.001, 0.25, 0.5, 0.9, 0.99, 0.999}) {
    const auto exact = static_cast<double>(
        all[static_cast<std::size_t>(std::ceil((share * static_cast<double>(all.size())) - 1e-9)) -
            1]);
    CHECK(merged.quantile_ms(share).value_or(0) == Approx(exact / 1e6).epsilon(0.006));
  }
  CHECK(merged.quantile_ms(0) == static_cast<double>(all.front()) / 1e6);
  CHECK(merged.quantile_ms(1) == static_cast<double>(all.back()) / 1e6);
}

TEST_CASE("bucket i starts at 2^(i/128) ns, as the format says") {
  latency_recorder recorder;
  for (const std::int64_t ns : {1025, 1026, 2049}) {
    recorder.record(nanoseconds{ns});
  }
  CHECK(json(latency_histogram{recorder})["buckets"] == "1280:2 128:1");
}

TEST_CASE("no samples give no percentile, not 0") {
  CHECK_FALSE(latency_histogram{}.quantile_ms(0.5));
}

TEST_CASE("a damaged histogram is refused") {
  const json stored = {{"min_ns", 1},
                       {"max_ns", 9},
                       {"sum_ns", 10},
                       {"buckets", GENERATE("99999:1", "5:0", "5:1 0:1", "5", "5:x", "-1:2")}};
  CHECK_THROWS_AS(stored.get<latency_histogram>(), input_error);
}

}  // namespace
}  // namespace cotenant::testing
