// `launcher predict` on the stored profiles of an H200.

#include <filesystem>

#include <fmt/format.h>

#include "model/support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

struct with_profiles : workspace {
  with_profiles() {
    for (const std::string name : {"resnet-1-graph", "sgemm", "stencil"}) {
      std::filesystem::copy(source_file("tests/data/mixes/" + name + ".profile"), path(name));
    }
  }

  /// Writes a copy of a profile, in which the first occurrence of a text is replaced.
  void write_changed(const std::string& name, const std::string& from,
                     const std::string& to) const {
    std::string text = read("sgemm");
    REQUIRE(text.find(from) != std::string::npos);
    write(name, text.replace(text.find(from), from.size(), to));
  }

  [[nodiscard]] std::string refusal_of(const std::string& arguments) const {
    const outcome result = run("predict " + arguments);
    CHECK(result.status == 2);
    return result.errors;
  }
};

constexpr const char* serving_beside_batch =
    " --tenant name=serving,profile=resnet-1-graph,rate=100,slo-p99=1s"
    " --tenant name=batch,profile=sgemm --duration 200ms --warmup 10ms ";

TEST_CASE_METHOD(with_profiles, "a prediction is marked, and has ranges, in every format") {
  const std::string command = "predict --profile sgemm --procs 1,2 --duration 200ms";
  const json points = run_json(command)["points"];
  for (const json& figures : {points[0], points[1], points[1]["tenants"][0]}) {
    CHECK(figures["predicted"] == true);
    CHECK(figures["qps_range"][0] < figures["qps"]);
    CHECK(figures["qps_range"][1] > figures["qps"]);
    CHECK(figures["p99_range"][0] < figures["latency_ms"]["p99"]);
    CHECK(figures["p99_range"][1] > figures["latency_ms"]["p99"]);
  }
  for (const std::string format : {"table", "markdown", "csv", "latex", "html"}) {
    const std::string printed = run(fmt::format("{} --format {}", command, format)).output;
    CHECK_THAT(printed, contains("predicted") && !contains("± 95%") && !contains("95% interval") &&
                            !contains("Measured") && !contains("counted windows"));
  }
  CHECK_FALSE(std::filesystem::exists(path("cotenant-results")));
}

TEST_CASE_METHOD(with_profiles, "a prediction is saved, reported again, blamed and drawn") {
  const outcome first = run(std::string{"predict --format json --results r.jsonl --trace t.json"} +
                            serving_beside_batch);
  const json printed = first.printed();
  CHECK(run("report r.jsonl --format json").printed() == printed);
  const json& blame = printed["points"][0]["tenants"][0]["blame"].at(0);
  CHECK(blame["neighbour"] == "batch");
  CHECK(blame["kind"] == "time-sliced");
  CHECK_THAT(read("t.json"), contains("(serving), predicted"));
}

TEST_CASE_METHOD(with_profiles, "what a profile does not cover is refused, with the cause") {
  CHECK_THAT(refusal_of("--procs 2"), contains("every tenant needs one"));
  CHECK_THAT(refusal_of("--profile sgemm --env A=1"), contains("says nothing of"));
  CHECK_THAT(refusal_of("--profile sgemm --backend hip"), contains("hip"));
  CHECK_THAT(refusal_of("--profile sgemm --explain"), contains("only a measurement"));
  write_changed("other", "H200", "A100");
  CHECK_THAT(refusal_of("--tenant name=a,profile=sgemm --tenant name=b,profile=other"),
             contains("A100") && contains("take one there"));
  write_changed("large", R"("device_memory_bytes":)", R"("device_memory_bytes":100)");
  CHECK_THAT(refusal_of("--profile large --procs 2"), contains("of memory"));
}

TEST_CASE_METHOD(with_profiles, "a metric is refused where nothing is compared") {
  const std::string sweep = "--profile sgemm --procs 1,2 --duration 200ms";
  CHECK_THAT(refusal_of(sweep + " --metric p99"), contains("metric") && contains("add --by"));
  REQUIRE(run("predict --results r.jsonl " + sweep).status == 0);
  const outcome refused = run("report r.jsonl --metric p99");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.errors, contains("add --by SETTING; allowed: procs"));
  CHECK(run_json("report r.jsonl --metric p99 --by procs")["comparisons"][0]["metric"] == "p99");
}

TEST_CASE_METHOD(with_profiles, "a rate is predicted without the luck of its arrivals") {
  const json point =
      run_json("predict --profile stencil --procs 2 --rate 100 --slo-p99 1s")["points"][0];
  CHECK(point["qps"].get<double>() == Approx(100).epsilon(0.015));
  CHECK(point["slo_verdict"] == "met");
  CHECK_THAT(run("predict --profile stencil --rate 100 --slo-p99 1s --duration 1s").output,
             contains("too few queries were simulated"));
}

TEST_CASE_METHOD(with_profiles,
                 "four small models are predicted as an H200 ran them, with the cause") {
  const json points =
      run_json("predict --profile resnet-1-graph --procs 4 --sharing processes,mps")["points"];
  CHECK(points[0]["qps"].get<double>() == Approx(1104).epsilon(0.06));
  CHECK(points[0]["findings"][0]["kind"] == "time-sliced");
  CHECK(points[1]["qps"].get<double>() == Approx(2850).epsilon(0.05));
}

TEST_CASE_METHOD(with_profiles, "predicted tails are compared by their ranges") {
  const json compared =
      run_json("predict --profile stencil --rate 100,1700 --by rate --metric p99 --duration 5s")
          ["comparisons"][0];
  CHECK(compared["ratio_ci95"][0] > 1);
  CHECK(compared["verdict"] == "slower");
}

TEST_CASE_METHOD(with_profiles, "a short trace is repeated until it shows a highest rate") {
  std::string trace = "time_s\n";
  for (int row = 0; row < 50; ++row) {
    trace += fmt::format("{}.5\n", row);
  }
  write("t.csv", trace);
  const json point =
      run_json("predict --profile sgemm --replay t.csv --rate max --slo-p99 1s")["points"][0];
  CHECK(point["slo_verdict"] == "met");
  // It serves 107 a second.
  CHECK(point["max_rate"].get<double>() == Approx(100).margin(7));
}

TEST_CASE_METHOD(with_profiles, "a neighbour that starts late is still blamed") {
  const json tenant = run_json(
      "predict --tenant name=a,profile=stencil --duration 1s "
      "--tenant name=b,profile=sgemm,start-delay=600ms")["points"][0]["tenants"][0];
  CHECK(tenant["blame"][0]["neighbour"] == "b");
}

TEST_CASE_METHOD(with_profiles, "outside a profile's runs the range is wider, and says why") {
  const json points =
      run_json("predict --profile sgemm --sharing mps --cus 8,64 --duration 1s")["points"];
  const auto width = [](const json& point) {
    return point["qps_range"][1].get<double>() / point["qps_range"][0].get<double>();
  };
  CHECK(width(points[0]) > 1.1 * width(points[1]));
  CHECK_THAT(points[0]["warnings"].dump(), contains("fewer SMs than any run"));
}

TEST_CASE_METHOD(with_profiles,
                 "a damaged, foreign or oversized profile is named, with the cause") {
  const std::string whole = read("sgemm");
  write("empty", "");
  write("cut", whole.substr(0, whole.size() - 20));
  write("text", "model,qps\nresnet,900\n");
  write("huge", whole);
  std::filesystem::resize_file(path("huge"), std::size_t{65} << 20U);
  write_changed("backwards", R"("length_ns":)", R"("length_ns":-)");
  write_changed("later", R"("schema":1)", R"("schema":2)");
  std::filesystem::copy(source_file("examples/job-copies.jsonl"), path("results"));
  for (const auto& [name, cause] : {std::pair{"absent", "No such file"},
                                    {"empty", "empty"},
                                    {"cut", "cut short"},
                                    {"text", "results file"},
                                    {"huge", "64 MiB"},
                                    {"backwards", "impossible"},
                                    {"later", "schema 2"},
                                    {"results", "no profile"}}) {
    CHECK_THAT(refusal_of(fmt::format("--profile {}", name)), contains(name) && contains(cause));
  }
}

}  // namespace
}  // namespace cotenant::testing
