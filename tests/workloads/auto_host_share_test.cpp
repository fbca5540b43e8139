#include "workloads/sliced/spec/auto_host_share.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE("host-share auto comes within 5% of the best share, in few trials") {
  // The CPU's time for a whole query, where the device takes 1 and issuing its work a part of that.
  const double cpu = GENERATE(0.3, 1.0, 2.5, 6.0, 15.0, 40.0, 3000.0);
  const double issuing = GENERATE(0.0, 0.1, 0.5);
  const std::int64_t parts = GENERATE(4, 16, 1 << 20);
  const auto qps_at = [&](int percent) -> std::optional<double> {
    const std::int64_t own = ((parts * percent) + 50) / 100;
    const double share = static_cast<double>(own) / static_cast<double>(parts);
    return own < parts ? std::optional{1 / (issuing + std::max(1 - share, cpu * share))}
                       : std::nullopt;
  };
  double best = 0;
  for (int percent = 0; percent < 100; ++percent) {
    best = std::max(best, qps_at(percent).value_or(0));
  }
  int trials = 0;
  const int chosen = workloads::best_host_share(parts, [&](int percent) {
    ++trials;
    return qps_at(percent);
  });
  CAPTURE(cpu, issuing, parts, chosen);
  CHECK(qps_at(chosen) >= 0.95 * best);
  CHECK(trials <= 14);
  CHECK((cpu < 1000 || chosen == 0));
}

}  // namespace

}  // namespace cotenant::testing
