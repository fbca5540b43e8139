#include "model/support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

// Four candidates, so that the search ends long before its time does.
constexpr const char* small_search =
    "tune --memory pinned,mapped --inflight 1,2 --streams 1 --slices 1 --order depth-first "
    "--submit streams --uploads separate --hw-queues 1 --repeats 3 --results r.jsonl ";

TEST_CASE_METHOD(workspace, "tune confirms its winner on fresh trials, and its command line runs") {
  const json printed = run_json(small_search + std::string{quick});
  REQUIRE(printed["points"].size() == 2);
  const json& gain = printed["comparisons"].at(0);
  const json& start = printed["points"][gain["baseline"].get<std::size_t>()];
  const json& winner = printed["points"][gain["candidate"].get<std::size_t>()];
  CHECK(start["settings"]["memory"] == "pinned");
  CHECK((start["trials"].size() == 3 && winner["trials"].size() == 3));
  CHECK(gain["ratio"].get<double>() ==
        Approx(winner["qps"].get<double>() / start["qps"].get<double>()));
  CHECK(gain["ratio_ci95"].size() == 2);

  const json& advice = printed["tunings"].at(0);
  CHECK(advice["candidates"].size() >= 3);
  CHECK(advice["environment"] == json{{"COTENANT_HOST_QUEUES", "1"}});
  auto words = advice["command"].get<std::vector<std::string>>();
  words.erase(words.begin());
  const json again = run_json(joined(words, " ") + " --duration 30ms --warmup 0 --no-probe");
  CHECK(again["points"][0]["settings"] ==
        printed["points"][advice["recommended"].get<std::size_t>()]["settings"]);

  CHECK(run_json("report r.jsonl") == printed);
  CHECK_THAT(run("report r.jsonl").output,
             contains("COTENANT_HOST_QUEUES=1") && contains("    launcher --"));
}

TEST_CASE_METHOD(workspace, "a list is searched even if it does not act at the start") {
  const json tried = run_json(
      std::string{"tune --memory mapped,pinned --uploads separate,joined --inflight 1 --streams 1 "
                  "--slices 1 --order depth-first --submit streams --hw-queues 1 --repeats 2"} +
      quick)["tunings"][0]["candidates"];
  CHECK(std::ranges::count(tried, "pinned",
                           [](const json& each) { return each["settings"]["memory"]; }) > 0);
}

TEST_CASE_METHOD(workspace, "tune says when nothing met the target") {
  const outcome result = run(small_search + std::string{"--intensity 2000 --slo-p99 1us"} + quick);
  CHECK(result.status == 3);
  CHECK_THAT(result.output, contains("Nothing met"));
}

// Two candidates.
constexpr const char* paced_search =
    "tune --memory pinned,mapped --inflight 1 --streams 1 --slices 1 --order depth-first "
    "--submit streams --uploads separate --hw-queues 1 --repeats 2 --arrival uniform --wait block "
    "--backend host --size 4Ki --warmup 0 --no-probe --quiet ";

TEST_CASE_METHOD(workspace, "at a fixed rate tune compares tails") {
  const json printed = run_json(paced_search + std::string{"--rate 100 --duration 1200ms"});
  REQUIRE(printed["points"].size() == 2);
  for (const json& point : printed["points"]) {
    CHECK(point["overloaded"] == false);
    CHECK(point["latency_ms"]["samples"].get<double>() == Approx(2 * 120).margin(2));
  }
  CHECK(printed["comparisons"].at(0)["metric"] == "p99");
}

TEST_CASE_METHOD(workspace, "at a rate that nothing keeps up with, tune compares what was served") {
  const json printed =
      run_json(paced_search + std::string{"--rate 1000000 --intensity 2000 --duration 100ms"});
  const json& gain = printed["comparisons"].at(0);
  const json& start = printed["points"][gain["baseline"].get<std::size_t>()];
  const json& winner = printed["points"][gain["candidate"].get<std::size_t>()];
  CHECK(start["overloaded"] == true);
  CHECK(winner["overloaded"] == true);
  CHECK(gain["metric"] == "qps");
  CHECK(gain["ratio"].get<double>() ==
        Approx(winner["qps"].get<double>() / start["qps"].get<double>()));
}

TEST_CASE_METHOD(workspace, "tune refuses what it cannot do, before it measures") {
  const auto [flags, message] = GENERATE(Catch::Generators::table<std::string, const char*>(
      {{"--size 1Ki,2Ki", "tune does not search it"},
       {"--memory pinned,resident", "resident moves no data"},
       {"--rate max --slo-p99 1ms", "does not search for max"},
       {"--budget 1s --duration 1s", "budget: 1s is too short"},
       {"--rate 5 --duration 1s", "fewer than the 100 queries"},
       {"--rate 5 --budget 30s", "budget: 30s is too short"},
       {"--budget soon", "budget: "},
       {"--tenant name=a,size=1Ki,2Ki --tenant name=b", "give it one value"},
       {"--goal fewest --rate 100", "give both"},
       {"--goal qps --rate 1000", "the QPS is what arrives"},
       {"noisy-neighbour", "no [[case]]"},
       {"--procs 1 --sharing processes --mps-percent 50", "mps-percent"}}));
  const outcome result = run("tune --backend host " + flags);
  CHECK(result.status == 2);
  CHECK_THAT(result.errors, contains(message));
  CHECK(launcher::entries_of(path()).empty());
}

TEST_CASE_METHOD(workspace, "slices auto is recorded, and a resumed run keeps the same cut") {
  const std::string command_line = std::string{"--slices auto --results r.jsonl"} + quick;
  const json first = run_json(command_line + "--repeats 1")["points"][0];
  CHECK(first["settings"]["slices"] == "auto");
  CHECK(first["tenants"][0]["slices"]["count"] >= 1);
  const json resumed = run_json(command_line + "--repeats 2 --resume")["points"][0];
  CHECK(resumed["tenants"][0]["slices"] == first["tenants"][0]["slices"]);
  CHECK(resumed["trials"].size() == 2);
  CHECK_THAT(run("report r.jsonl").output, contains("slices auto chose"));
}

TEST_CASE_METHOD(workspace, "a way of submitting that would not do as asked is refused") {
  const auto [flags, message] = GENERATE(Catch::Generators::table<std::string, const char*>(
      {{"--submit graph --stream-kind default", "cannot capture the null stream"},
       {"--submit graph --memory pageable", "pageable"},
       {"--submit graph --priorities high,low", "without their priorities"},
       {"--submit graph --trace t.json", "hides a query's operations"},
       {"--submit ring", "allowed with memory mapped"},
       {"--submit ring --memory mapped --kernels 2", "one resident kernel"},
       {"--submit ring --memory mapped --procs 2 --sharing threads --hw-queues 1",
        "allowed with hw-queues 2"},
       {"--slices auto --taper 50", "taper: it has no effect"}}));
  const outcome result = run(flags + quick);
  CHECK(result.status == 2);
  CHECK_THAT(result.errors, contains(message));
}

}  // namespace
}  // namespace cotenant::testing
