#include <set>
#include <utility>

#include "launcher/storage/results_reader.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(workspace, "the probe finds the number of queues that was set") {
  const int queues = GENERATE(1, 3, 32);
  const json found =
      run_json("probe --backend host --no-save --hw-queues " + std::to_string(queues));
  CHECK(found["hw_queues"] == queues);
  for (const char* key :
       {"h2d_gb_per_s", "d2h_gb_per_s", "duplex_gb_per_s", "memory_gb_per_s", "launch_us"}) {
    CHECK(found[key] > 0);
  }
  CHECK(found.at("mask_granularity") == 1);
}

TEST_CASE_METHOD(workspace,
                 "a run saves its ceilings and queues, and --explain tests each suspect") {
  // Far more spinning workers than CPUs, which is a finding whatever the timings.
  const outcome result = shell(
      R"(taskset -c $(awk '/Cpus_allowed_list/ {print $2+0}' /proc/self/status) "$launcher" --backend host --procs 4 --hw-queues 2 )"
      "--size 4Ki --duration 30ms --warmup 0 --explain --results r.jsonl --format json");
  REQUIRE(result.status == 0);
  const json printed = result.printed();
  REQUIRE(printed["points"].size() == 1);
  CHECK(printed["runs"][0]["probes"].size() == 1);
  CHECK(printed["points"][0]["tenants"][0]["hw_queues"] == json{{"asked", 2}, {"observed", 2}});
  const json& findings = printed["points"][0]["findings"];
  const auto bound = std::ranges::find(findings, json("host-bound"),
                                       [](const json& each) { return each["kind"]; });
  REQUIRE(bound != findings.end());
  const json& tested = bound->at("experiment");
  CHECK(tested.at("change") == "--wait block");
  const results stored = launcher::read_results(path("r.jsonl")).contents;
  const auto& experiments = stored.points.at(0).experiments;
  const auto arms = std::ranges::find(experiments, "host-bound", &experiment::kind);
  REQUIRE(arms != experiments.end());
  const auto queries_at = [&](std::size_t point) {
    double sum = 0;
    for (const trial& each : stored.points.at(point).trials) {
      sum += each.queries();
    }
    return sum;
  };
  CHECK(stored.points.at(arms->treated).scenario.settings_of(0).wait == wait_mode::block);
  CHECK(tested.at("ratio").get<double>() ==
        Approx(queries_at(arms->treated) / queries_at(arms->control)));
  CHECK(bound->at("confirmed") ==
        (tested.at("ratio") >= 1.05 && tested.at("ratio_ci95").at(0) > 1));
  CHECK(run_json("report r.jsonl") == printed);
}

TEST_CASE_METHOD(workspace, "a trace has every worker's operations, in order on each stream") {
  const json printed =
      run_json(std::string{"--procs 2 --rate 100 --arrival uniform --wait block --repeats 1 "
                           "--trace t.json --backend host --size 4Ki --duration 300ms --no-probe"});
  CHECK(printed["points"][0]["trials"].size() == 1);
  CHECK(printed["points"][0]["timeline"]["exact"] == true);
  std::map<int, double> stream_free_at;
  std::set<std::string> seen;
  bool in_order = true;
  const json trace = parse_json(read("t.json"));
  for (const json& event : trace["traceEvents"]) {
    if (event["ph"] != "X") {
      continue;
    }
    const double start = event["ts"];
    in_order &= start + 1e-3 >=
                std::exchange(stream_free_at[event["tid"]], start + event["dur"].get<double>());
    seen.insert(event["name"].get<std::string>() + event["pid"].dump());
  }
  CHECK(in_order);
  CHECK(seen == std::set<std::string>{"upload1", "kernel1", "download1", "upload2", "kernel2",
                                      "download2"});
}

}  // namespace
}  // namespace cotenant::testing
