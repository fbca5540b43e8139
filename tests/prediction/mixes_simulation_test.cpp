// Holds the errors that docs/predicting.md states. The simulations are seeded.

#include "analysis/lists.hpp"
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

void check_errors(const std::vector<scored_figure>& figures,
                  const std::vector<error_limit>& limits) {
  for (const error_limit& each : limits) {
    CAPTURE(each.kind);
    const error_summary errors = errors_of(figures, each.kind);
    CHECK(errors.median <= each.median);
    CHECK(errors.p90 <= each.p90);
  }
  for (const char* kind : {"QPS", "p99"}) {
    CAPTURE(kind);
    CHECK(errors_of(figures, kind).in_range >= 0.9);
  }
}

bool names_any(const scored_figure& figure, const std::vector<std::string>& programs) {
  return std::ranges::any_of(programs, [&](const std::string& each) {
    return figure.window.find(each) != std::string::npos;
  });
}

TEST_CASE_METHOD(workspace, "predictions of the models' mixes are as near as the manual says") {
  const std::vector<scored_figure> figures = score_measured_mixes("models", path());
  check_errors(figures, {{"QPS, time-sliced", 0.026, 0.085},
                         {"QPS, under MPS", 0.035, 0.15},
                         {"QPS, on SMs of their own", 0.035, 0.11},
                         {"p99 at a rate, time-sliced", 0.06, 0.16},
                         {"p99 at a rate, under MPS", 0.1, 0.3}});
  CHECK(errors_of(figures, "QPS").median_width < 0.25);
}

TEST_CASE_METHOD(workspace, "predictions of the programs' mixes are as near as the manual says") {
  const std::vector<scored_figure> figures = score_measured_mixes("programs", path());
  check_errors(figures, {{"QPS, time-sliced", 0.022, 0.07},
                         {"QPS, under MPS", 0.05, 0.2},
                         {"QPS, on SMs of their own", 0.055, 0.13},
                         {"p99 at a rate, time-sliced", 0.08, 0.3},
                         {"p99 at a rate, under MPS", 0.12, 0.33}});

  // These groups have limits of their own, so that the whole does not hide a loss in one.
  const auto is_holdout = [](const scored_figure& each) {
    return names_any(each,
                     {"classifier", "generator", "finetune", "ensemble", "kmeans", "moderator"});
  };
  const auto is_in_neither = [&](const scored_figure& each) {
    return !is_holdout(each) && !names_any(each, {"segmenter", "autoencoder", "experts", "pagerank",
                                                  "mixer", "reranker"});
  };
  check_errors(analysis::filtered(figures, is_holdout),
               {{"QPS, time-sliced", 0.02, 0.035},
                {"QPS, under MPS", 0.05, 0.21},
                {"QPS, on SMs of their own", 0.07, 0.12},
                {"p99 at a rate, time-sliced", 0.035, 0.19},
                {"p99 at a rate, under MPS", 0.06, 0.4}});
  check_errors(analysis::filtered(figures, is_in_neither),
               {{"QPS, time-sliced", 0.022, 0.105},
                {"QPS, under MPS", 0.055, 0.2},
                {"QPS, on SMs of their own", 0.032, 0.07},
                {"p99 at a rate, time-sliced", 0.09, 0.32},
                {"p99 at a rate, under MPS", 0.14, 0.33}});
}

TEST_CASE_METHOD(workspace, "predictions of the blind programs are as near as the manual says") {
  const std::vector<scored_figure> figures = score_measured_mixes("sealed", path());
  check_errors(figures, {{"QPS, time-sliced", 0.025, 0.07},
                         {"QPS, under MPS", 0.055, 0.17},
                         {"QPS, on SMs of their own", 0.025, 0.13},
                         {"p99 at a rate, time-sliced", 0.09, 0.23},
                         {"p99 at a rate, under MPS", 0.12, 0.35}});
  CHECK(errors_of(figures, "QPS").median_width < 0.25);
}

TEST_CASE("a program that waits unseen holds up its neighbour as it was measured to") {
  launcher::worker_launcher launcher;
  const trial made = predict(launcher, {"--sharing=mps", "--duration=1s",
                                        "--tenant=name=jax,profile=" + profile_of("mixer"),
                                        "--tenant=name=b,profile=" + profile_of("autoencoder")})
                         .point.trials.front();
  CHECK(made.qps_of(made.workers.front()) == Approx(10.5).epsilon(0.03));
  CHECK(made.qps_of(made.workers.back()) == Approx(10).epsilon(0.15));
}

TEST_CASE("a neighbour on fewer SMs presses less, whichever of its recordings is nearest") {
  launcher::worker_launcher launcher;
  const auto qps_beside = [&](int sms) {
    const trial made =
        predict(launcher,
                {"--sharing=mps", "--duration=500ms",
                 "--tenant=name=a,cus=66,profile=" + profile_of("resnet-1-graph"),
                 fmt::format("--tenant=name=b,cus={},profile={}", sms, profile_of("bert-32"))})
            .point.trials.front();
    return made.qps_of(made.workers.front());
  };
  // It was recorded on 32 SMs and on 66.
  CHECK(qps_beside(44) == Approx(qps_beside(48)).epsilon(0.04));
  CHECK(qps_beside(44) > 1.03 * qps_beside(66));
}

TEST_CASE("a predicted server's load is its rate over what it can serve side by side") {
  launcher::worker_launcher launcher;
  const std::string profile = "--profile=" + profile_of(GENERATE("clips", "reranker"));
  const machine_info anywhere;
  const double most =
      analysis::summarise(predict(launcher, {profile, "--inflight=32"}).point, anywhere)
          .total.mean_qps();
  const point paced = predict(launcher, {profile, fmt::format("--rate={:.0f}", 0.8 * most)}).point;
  CHECK(analysis::summarise(paced, anywhere).tenants.front().least_capacity.value_or(0) ==
        Approx(most).epsilon(0.12));
}

TEST_CASE("several streams widen a range under time slices, but not under MPS") {
  launcher::worker_launcher launcher;
  const auto doubt_under = [&](const std::string& sharing) {
    return predict(launcher, {"--sharing=" + sharing, "--procs=2", "--duration=100ms",
                              "--profile=" + profile_of("experts")})
        .point.trials.front()
        .predicted.front()
        .widened_for;
  };
  CHECK(doubt_under("processes") == extrapolation::several_streams);
  CHECK_FALSE(doubt_under("mps"));
}

TEST_CASE("a profile that lacks its run under MPS still predicts all else") {
  launcher::worker_launcher launcher;
  const std::string profile = "--profile=" + profile_of("tagger");
  const auto qps_with = [&](const std::vector<std::string>& words) {
    const trial made = predict(launcher, words).point.trials.front();
    return made.workers.front().queries / made.window_s;
  };
  // As in the profile's own runs.
  CHECK(qps_with({profile}) == Approx(160).epsilon(0.02));
  CHECK(qps_with({profile, "--sharing=mps", "--cus=50%"}) == Approx(92.8).epsilon(0.02));
  CHECK_THROWS_WITH(qps_with({profile, "--sharing=mps"}), contains("no run under MPS"));
}

TEST_CASE("after a pause, a program is as much slower or faster as in its profile") {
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
  // The first is bound by its host, the second is a graph, and the third by its power.
  CHECK(slowdown("resnet-1") == Approx(1.16).margin(0.02));
  CHECK(slowdown("bert-1-graph") == Approx(1).margin(0.02));
  CHECK(slowdown("towers") < 0.97);
}

}  // namespace
}  // namespace cotenant::testing
