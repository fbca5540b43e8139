// Programs that run and exit.

#include "ipc/system/affinity.hpp"
#include "tests/support/unmodified.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(unmodified,
                 "a copy that ends early runs again, uncounted, until the slowest has finished") {
  // Copy 1 ends only once copy 0 has begun its third run.
  const json point = run_json(running(
      "--workload job --procs 2 --score speed=([0-9.]+)",
      "echo >> runs$1; [ $1 = 0 ] || until [ $(cat runs0 | wc -l) -ge 3 ]; do sleep 0.02; done\n"
      "sleep 0.1; echo speed=99; [ -e scored$1 ] && echo speed=1000 || echo speed=$((10 + 20 * "
      "$1)); touch scored$1"))["points"][0];
  const json& tenant = point["tenants"][0];
  CHECK(tenant["latency_ms"]["samples"] == 2);
  CHECK(tenant["latency_ms"]["min"] >= 100);
  CHECK(tenant["run_s"].get<double>() * 1e3 == Approx(tenant["latency_ms"]["mean"].get<double>()));
  const double runs =
      tenant["runs_per_hour"].get<double>() / 3600 * point["trials"][0]["window_s"].get<double>();
  CHECK(runs >= 2.999);
  CHECK(runs <= static_cast<double>(lines_in("runs0") + lines_in("runs1")));
  CHECK(tenant["run_slowdown"] > 0);
  CHECK(point["trials"][0]["window_s"].get<double>() * 1e3 >= tenant["latency_ms"]["max"]);
  CHECK(processes().empty());
}

TEST_CASE_METHOD(unmodified,
                 "a job's score is the last that a counted run prints, and decides a comparison") {
  write("script", R"(printf 'took 1\rtook \033[1m%s\033[0m.' $1)");
  const std::string compare =
      "compare --workload job --by param.time --param time=4,2 --score took.([0-9.]+) --repeats 2 "
      "--backend host --no-probe --no-save --score-better ";
  const auto [better, verdict] =
      GENERATE(std::pair{"lower", "faster"}, std::pair{"higher", "slower"});
  const json report = run_json(compare + better + " -- sh script {time}");
  CHECK(report["points"][0]["score"] == 4);
  CHECK(report["comparisons"][0]["metric"] == "score");
  CHECK(report["comparisons"][0]["ratio"] == 0.5);
  CHECK(report["comparisons"][0]["verdict"] == verdict);
}

TEST_CASE_METHOD(unmodified, "the scores of copies add up as rates, also where they are times") {
  const auto [better, total] = GENERATE(std::pair{"higher", 9.0}, std::pair{"lower", 2.0});
  const json tenant = tenant_of(
      running(std::string{"--workload job --procs 2 --score =(\\d+) --score-better "} + better,
              "echo =$((3 + 3 * $1))"));
  CHECK(tenant["score"] == 4.5);
  CHECK(tenant["score_total"].get<double>() == Approx(total));
}

TEST_CASE_METHOD(unmodified, "each copy has its own folder, port and CPUs") {
  write("job", "#!/bin/sh\necho $PORT > port; nproc > cpus");
  std::filesystem::permissions(path("job"), std::filesystem::perms::owner_all);
  const std::string cpu = std::to_string(ipc::allowed_cpus().back());
  REQUIRE(run("--workload job --procs 2 --folder out/{rank} --env PORT={port} --cpus " + cpu +
              for_programs + "-- ./job")
              .status == 0);
  CHECK(std::stoi(read("out/0/port")) != std::stoi(read("out/1/port")));
  CHECK(read("out/1/cpus") == "1\n");
}

TEST_CASE_METHOD(unmodified, "a job that goes wrong fails its trial, and leaves nothing running") {
  const auto [script, message] = GENERATE(Catch::Generators::table<std::string, const char*>(
      {{"echo =1; [ $1 = 0 ] || { echo no input; exit 3; }", "exited with status 3"},
       {"echo =1; kill -SEGV $$", "killed by SIGSEGV"},
       {"echo done", "no line of its output matches score"},
       {"echo =1,500", "its comma can be read in several ways"},
       {"echo =0 steps/s", "is 0, which is no speed"},
       {"echo =5 steps/s; echo =nan steps/s", "it is no number"},
       {"sleep 100", "it is --workload background or server"}}));
  const outcome result = run(running("--workload job --procs 2 --score =(.+) --timeout 3s",
                                     "setsid sleep 100 &\n" + script));
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, contains(message));
  CHECK(processes().empty());
}

TEST_CASE_METHOD(unmodified, "jobs arrive from a trace, whose columns fill their commands") {
  write("t.csv", "time_ms,input\n0,a b\n100,c\n");
  write("script", "echo \"$1\" >> inputs");
  const json tenant = tenant_of(std::string{"--workload job --replay t.csv"} + for_programs +
                                "-- sh script {input}");
  CHECK(tenant["latency_ms"]["samples"] == 2);
  CHECK_THAT(read("inputs"), contains("a b\nc\n"));
}

TEST_CASE_METHOD(unmodified, "a built-in tenant is measured for as long as a job runs") {
  write("script", "sleep 0.3");
  const json point =
      run_json(std::string{"--tenant name=job,workload=job,command=sh,script --tenant "
                           "name=add,size=4Ki,rate=100,arrival=uniform --duration 50ms"} +
               for_programs)["points"][0];
  const double window_s = point["trials"][0]["window_s"];
  CHECK(window_s >= 0.3);
  CHECK(point["tenants"][1]["latency_ms"]["samples"].get<double>() ==
        Approx(100 * window_s).margin(2));
}

TEST_CASE_METHOD(unmodified, "a short job is counted for as long as another tenant's job runs") {
  write("short", "echo >> runs; sleep 0.02");

  write("long", "sleep 1");
  const json point = run_json(std::string{"--tenant name=short,workload=job,command=sh,short "
                                          "--tenant name=long,workload=job,command=sh,long"} +
                              for_programs)["points"][0];
  CHECK(point["tenants"][0]["latency_ms"]["samples"] >= 2);
}

TEST_CASE_METHOD(unmodified, "in turn, no two runs of any jobs load at once") {
  write("script",
        "exec 9> lock; flock -n 9 || echo >> clashes; sleep 0.05; flock -u 9; echo loaded");
  const outcome result = run(std::string{"--workload job --start in-turn --ready loaded --duration "
                                         "300ms --tenant name=a,procs=2 --tenant name=b"} +
                             for_programs + "-- sh script");
  CHECK(result.status == 0);
  CHECK(!exists(path("clashes")));
}

TEST_CASE_METHOD(unmodified, "a job that does not wait for its own processes is told so") {
  const auto [script, told] =
      GENERATE(std::pair{"sleep 100 &", true}, std::pair{"sleep 0.01 | cat", false});
  const json point = run_json(running("--workload job", script))["points"][0];
  CHECK((point["warnings"].dump().find("have the program wait") != std::string::npos) == told);
}

TEST_CASE_METHOD(unmodified, "an expression that RE2 cannot take is refused, with what to write") {
  const auto [flags, message] = GENERATE(Catch::Generators::table<std::string, const char*>(
      {{"--score ([0-9]+)(?=ms)", "score: \"([0-9]+)(?=ms)\" looks ahead or behind"},
       {"--score (?<!-)([0-9]+)", "match the text beside the number"},
       {"--start in-turn --ready (a)\\1", "write that group's expression again"},
       {"--start in-turn --ready up(", "ready: \"up(\" is no regular expression"},
       {"--score \\Q(\\E", "a literal bracket as"},
       {"--score (a)(b)", "more than one group"}}));
  const outcome result = run(running("--workload job " + flags, "touch ran"));
  CHECK(result.status == 2);
  CHECK_THAT(result.errors, contains(message));
  CHECK_FALSE(std::filesystem::exists(path("ran")));
}

TEST_CASE_METHOD(unmodified,
                 "stored results keep their score, even if RE2 refuses its expression") {
  const json measured = run_json(
      running("--workload job --score =([0-9]+)(?:ms) --score-better lower", "echo =42ms"));
  std::string stored = read("r.jsonl");
  for (std::size_t at = 0; (at = stored.find("(?:ms)")) != std::string::npos;) {
    stored[at + 2] = '=';
  }
  write("r.jsonl", stored);
  const json point = run_json("report r.jsonl")["points"][0];
  CHECK(point["settings"]["score"] == "=([0-9]+)(?=ms)");
  CHECK(point["tenants"][0]["score"] == 42);
  CHECK(point["warnings"] == measured["points"][0]["warnings"]);
}

}  // namespace
}  // namespace cotenant::testing
