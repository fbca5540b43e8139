// Holds the errors that docs/predicting.md states. The simulations are seeded.

#include "tests/prediction/measured_mixes.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

struct error_limit {
  const char* kind;
  double median;
  double p90;
};

void check_errors(const std::vector<scored_figure>& figures, const std::vector<error_limit>& limits,
                  double least_in_range = 0.9) {
  for (const error_limit& each : limits) {
    CAPTURE(each.kind);
    const error_summary errors = errors_of(figures, each.kind);
    CHECK(errors.median <= each.median);
    CHECK(errors.p90 <= each.p90);
  }
  for (const char* kind : {"QPS", "p99"}) {
    CAPTURE(kind);
    CHECK(errors_of(figures, kind).in_range >= least_in_range);
  }
}

TEST_CASE_METHOD(workspace, "predictions of the models' mixes are as near as the manual says") {
  const std::vector<scored_figure> figures = score_measured_mixes("models", path());
  check_errors(figures, {{"QPS, time-sliced", 0.026, 0.085},
                         {"QPS, under MPS", 0.038, 0.215},
                         {"QPS, on SMs of their own", 0.04, 0.12},
                         {"p99 at a rate, time-sliced", 0.06, 0.16},
                         {"p99 at a rate, under MPS", 0.1, 0.3}});
  CHECK(errors_of(figures, "QPS").median_width < 0.25);
}

TEST_CASE_METHOD(workspace, "predictions of the programs' mixes are as near as the manual says") {
  check_errors(score_measured_mixes("programs", path()),
               {{"QPS, time-sliced", 0.042, 0.14},
                {"QPS, under MPS", 0.045, 0.21},
                {"QPS, on SMs of their own", 0.03, 0.08},
                {"p99 at a rate, time-sliced", 0.19, 0.48},
                {"p99 at a rate, under MPS", 0.155, 0.3}});
}

TEST_CASE_METHOD(workspace, "predictions of the unseen programs are as near as the manual says") {
  check_errors(score_measured_mixes("unseen", path()),
               {{"QPS, time-sliced", 0.022, 0.09},
                {"QPS, under MPS", 0.075, 0.135},
                {"p99 at a rate, time-sliced", 0.24, 0.33},
                {"p99 at a rate, under MPS", 0.165, 0.5}},
               0.86);
}

TEST_CASE("a program that its host binds is slower after a pause, and a graph is not") {
  launcher::worker_launcher launcher;
  const auto slowdown = [&](const std::string& model) {
    const auto median_ms = [&](std::vector<std::string> words) {
      words.insert(words.end(), {"--sharing=mps", "--profile=" + profile_of(model)});
      return predict(launcher, words)
          .point.trials.front()
          .workers.front()
          .latency.quantile_ms(0.5)
          .value_or(0);
    };
    return median_ms({"--rate=50", "--arrival=uniform"}) / median_ms({});
  };
  // As in the profiles' own runs with pauses.
  CHECK(slowdown("resnet-1") == Approx(1.16).margin(0.02));
  CHECK(slowdown("bert-1-graph") == Approx(1).margin(0.02));
}

}  // namespace
}  // namespace cotenant::testing
