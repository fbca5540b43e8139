#include <set>

#include "launcher/built_in.hpp"
#include "launcher/system/host_machine.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(workspace, "lanes that a low rate never uses are not taken for wrong") {
  CHECK(run(std::string{"--inflight 64 --rate 1 --repeats 1"} + quick).status == 0);
}

TEST_CASE_METHOD(workspace, "a tenant that starts late is in the timeline") {
  const json point = run_json(
      "--backend host --size 4Ki --duration 300ms --warmup 0 --repeats 1 --no-probe --tenant "
      "name=a --tenant name=b,start-delay=200ms --trace t.json")["points"][0];
  CHECK_THAT(read("t.json"), contains("kernel"));
  CHECK_FALSE(point["timeline"].is_null());
}

TEST_CASE_METHOD(workspace, "the main job reports consistent figures from fresh processes") {
  const json printed = run_json(std::string{"--procs 4 --streams 2"} + quick);
  const json& only = printed["points"][0];
  CHECK(printed["schema"] == 1);
  CHECK(only["status"] == "ok");
  CHECK(only["settings"]["backend"] == "host");
  std::set<int> pids;
  double sum = 0;
  for (const json& each : only["trials"]) {
    CHECK(each["verified"] == true);
    CHECK(each["window_s"] == 0.03);
    for (const json& worker : each["workers"]) {
      pids.insert(worker["pid"].get<int>());
      sum += worker["queries"].get<double>();
      CHECK(worker["cus"]["observed"] == launcher::describe_host().cpus);
    }
  }
  CHECK(pids.size() == 12);
  CHECK(sum > 0);
  CHECK(only["qps"].get<double>() == Approx(sum / 3 / 0.03));
  CHECK(only["qps_ci95"][0] <= only["qps"]);
  CHECK(only["findings"][0].at("confirmed").is_null());
}

TEST_CASE_METHOD(workspace, "the table says that these are CPU figures, and where they are saved") {
  const outcome result = run(std::string{"--procs 2"} + quick);
  CHECK_THAT(result.output, contains("CPU figures") && contains("\ntotal ") && contains("p99 ms") &&
                                contains("Fairness") && contains("\nWhy "));
  const auto saved = launcher::entries_of(path("cotenant-results"));
  REQUIRE(saved.size() == 1);
  CHECK_THAT(result.errors, contains(saved[0].filename()));
  CHECK(run("report cotenant-results/" + saved[0].filename().string()).output == result.output);
}

TEST_CASE_METHOD(workspace, "threads are workers of one process, each with its own mask") {
  const int cpus = launcher::describe_host().cpus;
  const json workers = run_json(std::string{"--procs 2 --sharing threads --cus 1 --repeats 1"} +
                                quick)["points"][0]["trials"][0]["workers"];
  CHECK(workers[0]["pid"] == workers[1]["pid"]);
  CHECK(workers[1]["cus"] == json{{"asked", 1},
                                  {"granted", 1},
                                  {"observed", 1},
                                  {"shared", cpus < 2},
                                  {"mask", cpus < 2 ? "0" : "1"},
                                  {"site_limit", nullptr}});
  CHECK(run_json(std::string{"--procs 3 --sharing threads --stream-kind default,custom "
                             "--null-stream-op copy --repeats 1"} +
                 quick)["points"][1]["status"] == "ok");
}

TEST_CASE_METHOD(workspace, "bad input gets one line and status 2, and leaves no file") {
  const auto [arguments, cause] = GENERATE(Catch::Generators::table<std::string, const char*>(
      {{"--procs 0", "procs: \"0\" is out of range; allowed: 1 to 1024"},
       {"--procs 1000000", "allowed: 1 to 1024"},
       {"--size banana", "size: \"banana\""},
       {"--size 3 --slices 4", "slices:"},
       {"--cu-mask 0x0", "selects no compute unit"},
       {"--backend host --size 64Gi --procs 100", "the host has"},
       {"--backend host --devices 3", "has no device 3"},
       {"--memory resident --refill", "refill:"},
       {"--intensity 1,000", "thousands"},
       {"--procs 1 --procs 2", "comma list"},
       {"--straems 2", "did you mean --streams?"},
       {"compar", "did you mean compare?"},
       {"--procs", "--procs"},
       {"study overlapp", "did you mean overlap?"},
       {"report missing.jsonl", "No such file"},
       {"--out x.xyz", "names no format"},
       {"--out no/x.csv", "cannot write"},
       {"--out a.csv --results a.csv", "something else"},
       {"--backend host --sharing mps", "only on CUDA"},
       {"probe --backend host --hw-queues 1,2", "one value"}}));
  const outcome result = run(arguments);
  INFO(arguments);
  CHECK(result.status == 2);
  CHECK_THAT(result.errors, contains(cause));
  CHECK(std::ranges::count(result.errors, '\n') == 1);
  CHECK(launcher::entries_of(path()).empty());
}

TEST_CASE_METHOD(workspace, "a sweep records what this device cannot run, and goes on") {
  const json points = run_json(std::string{"--cus 4000,1 --repeats 1"} + quick)["points"];
  CHECK(points[0]["status"] == "refused");
  CHECK(points[0].at("qps").is_null());
  CHECK_THAT(points[0]["reason"].get<std::string>(), contains("cus:"));
  CHECK(points[1]["status"] == "ok");
}

TEST_CASE_METHOD(workspace, "a dry run lists the points and measures nothing") {
  CHECK_THAT(run(std::string{"--procs 1,2,4 --streams 1,2 --dry-run"} + quick).output,
             contains("6 points, 18 trials, about"));
  CHECK(launcher::entries_of(path()).empty());
}

TEST_CASE_METHOD(workspace, "target-ci takes its repeats from a pilot that is not counted") {
  const json only = run_json(
      "--backend host --size 4Ki --duration 5ms --warmup 0 --no-probe --target-ci 0.01% --results "
      "r.jsonl")["points"][0];
  CHECK(only["trials"].size() == 50);
  CHECK_THAT(read("r.jsonl"), contains(R"("repeats":50,"piloted":true)"));
}

TEST_CASE_METHOD(workspace, "devices says why each back end without a device has none") {
  const json backends = run_json("devices")["backends"];
  REQUIRE(backends.size() == 3);
  for (const json& each : backends) {
    CHECK(each.at("devices").empty() == each["problem"].is_string());
  }
  CHECK(backends[2]["devices"][0]["units"] == launcher::describe_host().cpus);
}

TEST_CASE_METHOD(workspace, "every ready study runs") {
  const std::string listed = run("study --list").output;
  for (const launcher::ready_study& each : launcher::ready_studies()) {
    const std::string name{each.name};
    CHECK_THAT(listed, contains(name));
    const outcome result = run(
        "study " + name +
        " --backend host --duration 2ms --warmup 0 --repeats 1 --no-probe --no-save --format json");
    INFO(name);
    // So short a window cannot show a target to be met.
    REQUIRE((result.status == 0 || name == "load-curve"));
    const json points = result.printed()["points"];
    CHECK(points[0]["status"] ==
          (name == "cu-scaling" && launcher::describe_host().cpus < 2 ? "refused" : "ok"));
  }
}

TEST_CASE_METHOD(workspace, "the reference page lists the settings as they are") {
  CHECK_THAT(launcher::read_small_file(source_file("docs/settings.md")).value_or(""),
             contains(run("settings --format markdown").output));
}

TEST_CASE_METHOD(workspace, "what cannot be applied to a program is refused") {
  const auto [arguments, cause] = GENERATE(Catch::Generators::table<std::string, const char*>(
      {{"--streams 4 -- true", "allowed with workload add or matmul"},
       {"--sharing threads -- true", "cannot be made a thread"},
       {"--param n=1 -- true", "no {n} to fill"},
       {"-- no-such-program", "not a program"},
       {"--trace t.json -- true", "only the observer sees inside"}}));
  const outcome result = run("--backend host " + arguments);
  CHECK(result.status == 2);
  CHECK_THAT(result.errors, contains(cause));
}

}  // namespace
}  // namespace cotenant::testing
