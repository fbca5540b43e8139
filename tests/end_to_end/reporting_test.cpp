// What can be asked of saved results, and of a plan for another machine.

#include "model/support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

struct saved_results : workspace {
  saved_results() {
    for (const std::string name :
         {"fixed-rate", "beside-training", "cu-scaling", "priority-streams", "replicas"}) {
      std::filesystem::copy_file(source_file("tests/data/results/" + name + ".jsonl"),
                                 path(name + ".jsonl"));
    }
  }
};

TEST_CASE_METHOD(saved_results, "saved results are judged by another target") {
  CHECK(run_json("report fixed-rate.jsonl")["points"][3]["slo_verdict"] == "undecided");
  CHECK(run_json("report fixed-rate.jsonl --slo-p99 20ms")["best_points"] == json{1});
  CHECK(run_json("report fixed-rate.jsonl --slo-p99 1ms")["best_points"].empty());
  const json pair = run_json("report beside-training.jsonl --slo-p99 10ms");
  CHECK(pair["best_points"] == json{1});
  CHECK(pair["points"][1]["tenants"][1]["slo_met"].is_null());
  CHECK(pair["points"][1]["tenants"][0]["p99_slowdown"] > 1);
  CHECK(run_json("report beside-training.jsonl --slo-p99 training=1ms")["points"][1]["tenants"][1]
                                                                       ["slo_met"] == false);
  CHECK_THAT(run("report fixed-rate.jsonl --slo-p99 20ms").output, !contains("--slo-p99 5ms"));
  CHECK_THAT(run("report beside-training.jsonl --slo-p99 other=1ms").errors,
             contains("no tenant \"other\""));
}

TEST_CASE_METHOD(saved_results, "a terminal gets the first screen, and a file gets everything") {
  const std::string screen =
      run("report beside-training.jsonl --out - --out a.txt --out a.md").output;
  CHECK_THAT(screen, contains("\nDo  ") && contains("not-run") && !contains("Findings"));
  CHECK(split(screen, '\n').size() <= 40);
  CHECK_THAT(read("a.txt"), contains("Findings"));
  CHECK(run("report beside-training.jsonl --details").output == read("a.txt"));
  CHECK(read("a.md").find("<details>") < read("a.md").find("Findings"));
  CHECK(read("a.md").ends_with("</details>\n"));
}

TEST_CASE_METHOD(workspace, "a gate's verdict is the first line of every format") {
  std::filesystem::copy_file(source_file("tests/data/results/schema-1.jsonl"), path("a.jsonl"));
  REQUIRE(shell(R"(sed 's/"window_s":0.3/"window_s":0.33/' a.jsonl >'b<&>.jsonl'
                   grep -v '"repeat":[1-9]' a.jsonl >once.jsonl)")
              .status == 0);
  const auto [other, status, verdict, element] =
      GENERATE(Catch::Generators::table<std::string, int, std::string, std::string>(
          {{"a.jsonl", 0, "Gate passed", R"(failures="0" errors="0")"},
           {"b<&>.jsonl", 3, "Gate failed", R"(<failure message="b&lt;&amp;&gt;.jsonl)"},
           {"once.jsonl", 4, "Gate undecided", "<error "}}));
  const outcome gated = run("compare a.jsonl " + other +
                            " --fail-if-slower 5% --out - --out g.md --out g.tex "
                            "--out g.json --out g.xml --out g.csv --out g.html");
  CHECK(gated.status == status);
  CHECK(gated.output.starts_with(verdict));
  for (const char* file : {"g.md", "g.tex", "g.json", "g.xml"}) {
    CHECK_THAT(split(read(file), '\n').at(0), contains(verdict));
  }
  CHECK_THAT(parse_json(read("g.json"))["gate"]["verdict"].get<std::string>(), contains(verdict));
  CHECK_THAT(read("g.xml"), contains(element));
  CHECK_THAT(read("g.html"), contains("<body>\n<p class=\"verdict\">" + verdict));
  CHECK(read("g.csv").starts_with("gate,"));
}

TEST_CASE_METHOD(saved_results, "without a gate, JUnit has each point's verdict") {
  CHECK_THAT(run("report fixed-rate.jsonl --format junit").output,
             contains(R"(tests="4" failures="3" errors="0" skipped="1")"));
  CHECK(run("devices --format junit").status == 2);
}

TEST_CASE_METHOD(saved_results, "saved results are compared along any axis") {
  const json compared = run_json("report replicas.jsonl --by sharing")["comparisons"];
  CHECK(compared.size() == 6);
  CHECK(compared[5]["ratio"].get<double>() == Approx(2650.0 / 964).epsilon(0.01));
  CHECK_THAT(run("report replicas.jsonl --by streams").errors,
             contains("allowed: procs, sharing, param.mode"));
}

TEST_CASE_METHOD(
    saved_results,
    "one command writes several formats under one title, with a section for each study") {
  const outcome result =
      run("report priority-streams.jsonl cu-scaling.jsonl --title Both --out a.md --out a.json "
          "--out - --out a.csv");
  CHECK(result.output.starts_with("Both\n"));
  CHECK_THAT(read("a.md"), contains("# Both") && contains("## How does throughput grow") &&
                               contains("### Total QPS by cus") && !contains("| - | - |"));
  CHECK(parse_json(read("a.json"))["conclusions"].size() == 7);
  CHECK(read("a.csv").starts_with("point,case,"));
  CHECK(run("report cu-scaling.jsonl --out b.md --out ./b.md").status == 2);
}

TEST_CASE_METHOD(saved_results, "CSV has the params and the units, and numbers stay numbers") {
  CHECK_THAT(run("report replicas.jsonl --format csv").output,
             contains(",param.mode\n") && contains(",graph\n"));
  CHECK_THAT(run("report cu-scaling.jsonl --format csv").output,
             contains(",units_granted,") && contains(",98,"));
  CHECK_THAT(run(std::string{"--priorities=-1 --repeats 1 --format csv --no-save"} + quick).output,
             contains(",-1,") && !contains("'-"));
  CHECK_THAT(run("devices --format csv").output, contains(",-\n"));
}

TEST_CASE_METHOD(saved_results, "a study is planned for a card that is not here") {
  const std::string program =
      " --dry-run --like replicas.jsonl --sharing mps --duration 1s --warmup 0 -- absent-program";
  const json plan = run_json("--procs 2,64" + program);
  CHECK(plan["points"][0]["settings"]["backend"] == "cuda");
  CHECK_THAT(plan["points"][1]["refusal"].get<std::string>(), contains("MPS serves at most 48"));
  CHECK(plan["expected_s"] > 30);
  CHECK(run_json("--rate max --slo-p99 20ms" + program)["expected_s"] >
        plan["expected_s"].get<double>() + 30);
  CHECK_THAT(run("tune --goal fewest --rate 1800 --slo-p99 5ms" + program).output,
             contains("H200") && contains("Searches  procs"));
  CHECK_THAT(run("--like replicas.jsonl").errors, contains("needs --dry-run"));
  CHECK_FALSE(exists(path("cotenant-results")));
}

TEST_CASE_METHOD(saved_results, "a plan counts one start for the points that can share it") {
  const auto [flags, starts] = GENERATE(
      Catch::Generators::table<std::string, int>({{"--rate 50,100,200", 1},
                                                  {"--rate 50,100,200 --reuse none", 3},
                                                  {"--rate 50,100 --sharing processes,mps", 2},
                                                  {"--procs 2,3,4", 3},
                                                  {"--procs 2,3,4 --reuse workers", 1},
                                                  {"--procs 1,2,3 --reuse workers", 2}}));
  CAPTURE(flags);
  const json plan = run_json(flags +
                             " --dry-run --like replicas.jsonl --duration 10ms --warmup 0 "
                             "--repeats 1 --no-probe -- absent-program");
  // A start is assumed to take just over 10 s, and the rest adds up to less than one start.
  CHECK(static_cast<int>(plan["expected_s"].get<double>() / 10) == starts);
}

TEST_CASE_METHOD(workspace, "a plan allows for the loading that was measured") {
  write("script", "sleep 2; while sleep 0.01; do echo =1; done");
  const std::string command_line =
      " --workload background --score =(.) --duration 50ms --warmup 0 --repeats 1 --backend host "
      "--no-probe -- sh script";
  REQUIRE(run("--results r.jsonl" + command_line).status == 0);
  CHECK(run_json("--dry-run --like r.jsonl" + command_line)["expected_s"] >= 2);
}

TEST_CASE_METHOD(workspace, "the load curve may cross its target, but has to meet it somewhere") {
  const std::string study =
      "study load-curve --size 4Ki --backend host --repeats 1 --warmup 0 --no-probe --no-save "
      "--rate 100,5000000 --slo-p99 ";
  const outcome crossing = run(study + "2s");
  CHECK(crossing.status == 0);
  CHECK_THAT(crossing.output, contains("Use rate 100."));
  CHECK(run(study + "2s --duration 600ms").status == 4);
  CHECK(run(study + "1us").status == 3);
}

}  // namespace

}  // namespace cotenant::testing
