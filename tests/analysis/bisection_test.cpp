#include "analysis/search/bisection.hpp"

#include <optional>
#include <vector>

#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

using analysis::bisect;
using analysis::bracket;

TEST_CASE("a bisection finds every whole boundary from every guess, and tries neither end") {
  const int first_passing = GENERATE(range(0, 17));
  for (int guess = -3; guess < 20; ++guess) {
    int tries = 0;
    const auto passes = [&](double value) {
      CHECK((value >= 0 && value < 16));
      ++tries;
      return value >= first_passing;
    };
    CHECK(bisect({.passing = 16, .failing = -1}, passes, {.guess = guess}).passing ==
          first_passing);
    CHECK(tries <= (guess == first_passing ? 2 : 8));
  }
}

TEST_CASE("a bisection of rates ends just under the limit") {
  const double limit = GENERATE(30.0, 333.0, 990.0);
  const auto is_narrow = [](bracket range) { return range.passing >= 0.97 * range.failing; };
  const bracket found = bisect({.passing = 0, .failing = 1000},
                               [&](double rate) { return rate <= limit; }, {is_narrow});
  CHECK(found.passing <= limit);
  CHECK(found.passing > 0.96 * limit);
}

TEST_CASE("a bisection that is told to stop keeps what it has seen") {
  std::vector<double> tried;
  const bracket found = bisect({.passing = 16, .failing = 0}, [&](double value) {
    tried.push_back(value);
    return value == 8 ? std::optional{true} : std::nullopt;
  });
  CHECK(tried == std::vector<double>{8, 4});
  CHECK((found.passing == 8 && found.failing == 0));
}

}  // namespace
}  // namespace cotenant::testing
