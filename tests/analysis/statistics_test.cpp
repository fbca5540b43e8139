#include "analysis/statistics/statistics.hpp"

#include <random>

#include "analysis/statistics/number_text.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

analysis::estimate sampled(const std::vector<double>& samples) {
  return analysis::estimate_of(samples).value_or(analysis::estimate{});
}

/// The share of 10,000 seeded families of comparisons in which one passes the test.
double share_of_families(double true_ratio, double noise, std::size_t family,
                         bool (*counts)(analysis::verdict)) {
  std::mt19937_64 random{family};
  std::normal_distribution<double> scatter{1, noise};
  const auto arm = [&](double mean) {
    std::vector<double> trials(5);
    for (double& each : trials) {
      each = mean * scatter(random);
    }
    return sampled(trials);
  };
  constexpr int families = 10'000;
  int found = 0;
  for (int i = 0; i < families; ++i) {
    const analysis::estimate baseline = arm(1000);
    bool any = false;
    for (std::size_t k = 0; k < family; ++k) {
      any |= counts(analysis::verdict_of(
          analysis::ratio_interval(baseline, arm(1000 * true_ratio), family), 0.02, true));
    }
    found += any ? 1 : 0;
  }
  return found / double{families};
}

bool is_a_difference(analysis::verdict outcome) {
  return outcome == analysis::verdict::faster || outcome == analysis::verdict::slower;
}

TEST_CASE("a setting compared with itself is rarely called different") {
  const double share = share_of_families(1, GENERATE(0.005, 0.02, 0.1), 1, is_a_difference);
  INFO("called different: " << share);
  CHECK(share <= 0.06);
}

TEST_CASE("nor is any of many such comparisons") {
  CHECK(share_of_families(1, 0.05, 6, is_a_difference) <= 0.06);
}

TEST_CASE("a true 5% difference under 2% noise is found") {
  CHECK(share_of_families(1.05, 0.02, 1, [](analysis::verdict outcome) {
          return outcome == analysis::verdict::faster;
        }) >= 0.85);
  CHECK(share_of_families(0.95, 0.02, 1, [](analysis::verdict outcome) {
          return outcome == analysis::verdict::slower;
        }) >= 0.85);
}

TEST_CASE("intervals agree with tables of Student's t") {
  CHECK(sampled({9, 10, 11}).ci95().value_or(analysis::interval{}).half_width() ==
        Approx(4.302653 / std::sqrt(3)));
  CHECK_FALSE(sampled({9}).ci95());
  // Equal relative spreads give Welch 4 degrees of freedom.
  const auto ratio = analysis::ratio_interval(sampled({9, 10, 11}), sampled({18, 20, 22}), 1)
                         .value_or(analysis::interval{});
  CHECK(ratio.high == Approx(2 * std::exp(2.776445 * std::sqrt(0.02 / 3))));
}

TEST_CASE("same takes precedence, and lower latency is faster") {
  CHECK(analysis::verdict_of(analysis::interval{1.005, 1.015}, 0.02, true) ==
        analysis::verdict::same);
  CHECK(analysis::verdict_of(analysis::interval{1.005, 1.03}, 0.02, true) ==
        analysis::verdict::faster);
  CHECK(analysis::verdict_of(analysis::interval{1.005, 1.03}, 0.02, false) ==
        analysis::verdict::slower);
  CHECK(analysis::verdict_of(analysis::interval{0.99, 1.03}, 0.02, true) ==
        analysis::verdict::inconclusive);
  CHECK(analysis::verdict_of(std::nullopt, 0.02, true) == analysis::verdict::inconclusive);
}

TEST_CASE("the repeats that it would take are the fewest that do") {
  // 2% noise: t(5) x 2% / sqrt(6) is 2.1%, and t(6) x 2% / sqrt(7) is 1.85%.
  const analysis::estimate noisy{.mean = 100, .variance = 4, .samples = 3};
  CHECK(analysis::repeats_for_precision(noisy, 0.02, 50) == 7);
  CHECK(analysis::repeats_for_precision(noisy, 0.0001, 50) == 50);
  CHECK(analysis::repeats_to_decide(noisy, noisy, 0.02, 1) == 10);
}

TEST_CASE("fairness runs from 1/n to 1") {
  CHECK(analysis::fairness_of(std::vector{5.0, 5.0, 5.0}) == 1);
  CHECK(analysis::fairness_of(std::vector{5.0, 0.0, 0.0, 0.0}) == 0.25);
  CHECK_FALSE(analysis::fairness_of(std::vector{0.0}));
}

TEST_CASE("figures show only the digits that their interval supports") {
  CHECK(analysis::estimate_text(sampled({5523.1, 5538.2, 5553.3})) == "5,540 ± 40");
  CHECK(analysis::estimate_text(sampled({5533.1, 5538.2, 5543.3})) == "5,538 ± 13");
  CHECK(analysis::estimate_text(sampled({123456.7})) == "123,000");
  CHECK(analysis::ratio_text(1.5712, analysis::interval{1.531, 1.612}) == "1.57 [1.53, 1.62]");
  CHECK(analysis::rounded_text(0.99996) == "1.00");
  CHECK(analysis::rounded_text(0.035249) == "0.0352");
  CHECK(analysis::rounded_text(std::nullopt) == "-");
}

}  // namespace
}  // namespace cotenant::testing
