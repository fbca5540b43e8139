// Holds the errors that docs/predicting.md states. The simulations are seeded.

#include "tests/prediction/measured_mixes.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(workspace, "predictions of the measured mixes are as near as the manual says") {
  struct limit {
    const char* kind;
    double median;
    double p90;
  };
  const std::vector<scored_figure> figures = score_measured_mixes(path());
  for (const limit& each : {limit{"QPS, time-sliced", 0.02, 0.11},
                            {"QPS, under MPS", 0.04, 0.17},
                            {"QPS, on SMs of their own", 0.03, 0.105},
                            {"p99 at a rate, time-sliced", 0.04, 0.18},
                            {"p99 at a rate, under MPS", 0.15, 0.55}}) {
    CAPTURE(each.kind);
    const error_summary errors = errors_of(figures, each.kind, false);
    CHECK(errors.median <= each.median);
    CHECK(errors.p90 <= each.p90);
  }
  for (const char* kind : {"QPS", "p99"}) {
    CAPTURE(kind);
    CHECK(errors_of(figures, kind, true).in_range >= 0.9);
  }
  CHECK(errors_of(figures, "QPS", false).median_width < 0.25);
}

}  // namespace
}  // namespace cotenant::testing
