// Programs that run until they are told to stop, and when tenants begin.

#include "model/support/checksum.hpp"
#include "tests/support/unmodified.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(
    unmodified,
    "a background program's progress is its lines, and it gets SIGINT and time to leave") {
  const json tenant =
      tenant_of(running("--workload background --duration 500ms --score rate=([0-9]+)",
                        "trap 'sleep 0.3; echo > saved; exit' INT\nwhile true; do echo rate=7; "
                        "echo other; sleep 0.05; done"));
  CHECK(tenant["score"].get<double>() == Approx(7));
  CHECK(tenant["qps"] > 0);
  CHECK(tenant["qps"] <= 20);
  CHECK(lines_in("saved") == 1);
  CHECK(processes().empty());
}

TEST_CASE_METHOD(unmodified, "lines that a program would hold back from a pipe arrive in time") {
  const json tenant =
      tenant_of(running("--workload background --duration 300ms --timeout 20s --score ([0-9]+)",
                        "while sleep 0.02; do echo 5; done | sed s/5/6/"));
  CHECK(tenant["score"].get<double>() == Approx(6));
}

TEST_CASE_METHOD(unmodified,
                 "a background program that shows no progress has no QPS, and one that ignores "
                 "signals is ended") {
  const json point = run_json(running("--workload background --duration 50ms --ready armed",
                                      "trap '' INT TERM; echo armed; sleep 100"))["points"][0];
  CHECK(point["qps"].is_null());
  CHECK(point["trials"][0]["qps"].is_null());
  CHECK_THAT(point["warnings"].dump(), contains("Give it a --score"));
  CHECK(processes().empty());
}

TEST_CASE_METHOD(unmodified, "a command of the wrong kind is told which it probably is") {
  CHECK_THAT(run(running("--overwrite", "true")).errors, contains("probably --workload job"));
  CHECK_THAT(run(running("--overwrite --timeout 1s", "sleep 100")).errors,
             contains("probably --workload background"));
  CHECK_THAT(run(running("--overwrite --workload background", "true")).errors,
             contains("use --workload job"));
  CHECK_THAT(
      run(running("--overwrite --workload server --url http://127.0.0.1:{port}/ --env P={port}",
                  "true"))
          .errors,
      contains("it is --workload job"));
}

TEST_CASE_METHOD(unmodified, "in turn, each copy starts once the one before it has loaded") {
  const auto [workload, rest] =
      GENERATE(std::pair{"job", ""}, std::pair{"background --duration 50ms", "sleep 100"});
  REQUIRE(
      run(running(std::string{"--procs 3 --start in-turn --ready loaded --workload "} + workload,
                  std::string{"[ -e once$1 ] || { touch once$1; echo start$1 >> order; sleep 0.1; "
                              "echo end$1 >> order; }; echo loaded; "} +
                      rest))
          .status == 0);
  CHECK(read("order") == "start0\nend0\nstart1\nend1\nstart2\nend2\n");
}

TEST_CASE_METHOD(unmodified, "a delayed tenant's rate is of its own part of the window") {
  const json tenant = tenant_of(
      std::string{"--size 4Ki --rate 200 --arrival uniform --duration 500ms --start-delay 300ms"} +
      for_programs);
  CHECK(tenant["latency_ms"]["samples"] == 40);
  CHECK(tenant["offered_qps"].get<double>() == Approx(200));
}

TEST_CASE_METHOD(unmodified,
                 "an idle tenant uses no CPU, even if it would spin, and is judged in nothing") {
  const json point = run_json(
      "--tenant name=idle,rate=0 --tenant name=busy --size 4Ki --duration 300ms --repeats 1 "
      "--backend host --no-probe --no-save")["points"][0];
  CHECK(point["tenants"][0]["qps"] == 0);
  CHECK(point["tenants"][0]["cpu_cores_used"] < 0.2);
  CHECK(point["weighted_speedup"] > 0);
  for (const json& finding : point["findings"]) {
    CHECK(finding["tenant"] == "busy");
  }
}

TEST_CASE_METHOD(unmodified,
                 "a built-in workload replays the whole of a trace, which the results name") {
  write("t.csv", "gap_ms\n100\n0\n300\n");
  const auto [flag, window_s] =
      GENERATE(std::pair{"--replay-speed 2", 0.266}, std::pair{"--rate 40", 0.1});
  const json point = run_json(std::string{"--procs 2 --size 4Ki --replay t.csv "} + flag +
                              for_programs)["points"][0];
  CHECK(point["latency_ms"]["samples"] == 4);
  CHECK(point["trials"][0]["window_s"] == window_s);
  CHECK(point["settings"]["replay"] == "t.csv");
  CHECK(point["tenants"][0]["inputs"]["replay"]["checksum"] == checksum_of(read("t.csv")));

  write("t.csv", "gap_ms\n0\n100\n300\n");
  CHECK(run(std::string{"--resume --procs 2 --size 4Ki --replay t.csv "} + flag + for_programs)
            .status == 2);
}

TEST_CASE_METHOD(unmodified,
                 "a program that logs by the clock is slowed as much as its score says") {
  write("train", "while sleep 0.02; do [ -e company ] && echo =50 || echo =200; done");
  write("other", "trap 'rm company; exit' INT; touch company; while sleep 0.02; do echo =1; done");
  const json point = run_json(
      std::string{
          "--workload background --score =([0-9]+) --duration 300ms --tenant "
          "name=other,command=sh,other --tenant name=train,command=sh,train --start in-turn"} +
      for_programs)["points"][0];
  CHECK(point["tenants"][1]["score_slowdown"].get<double>() == Approx(4));
  CHECK(point["weighted_speedup"].get<double>() == Approx(1.25));
  CHECK(point["tenants"][1]["blame"][0]["neighbour"] == "other");
}

TEST_CASE_METHOD(unmodified,
                 "a time that was rounded to 0 is refused, since it would be an endless speed") {
  CHECK_THAT(
      run(running("--workload background --duration 1s --score-better lower --score =([0-9.]+)",
                  "while :; do echo =0.00; sleep 0.05; done"))
          .errors,
      contains("more digits"));
}

TEST_CASE_METHOD(unmodified, "a program that stalls in the window does not keep its score") {
  const json tenant =
      tenant_of(running("--workload background --duration 3s --score =([0-9]+)",
                        "for i in 1 2 3 4 5; do echo =100; sleep 0.1; done; sleep 100"));
  CHECK(tenant["score"] < 80);
  CHECK(tenant["starved"] == true);
}

TEST_CASE_METHOD(unmodified,
                 "a step longer than the window still has a score, and loading is no step") {
  CHECK(tenant_of(running("--workload background --duration 50ms --score =([0-9]+)",
                          "while echo =7; do sleep 1; done"))["score"]
            .get<double>() == Approx(7));
  CHECK(tenant_of(running(
            "--overwrite --workload background --duration 1s --start-delay 10ms --score =([0-9]+)",
            "sleep 0.2; echo =1000; while sleep 0.02; do echo =7; done"))["score"]
            .get<double>() == Approx(7));
}

}  // namespace
}  // namespace cotenant::testing
