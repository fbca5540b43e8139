// What `launcher watch` says of programs on the stand-in for CUDA.

#include <re2/re2.h>

#include "tests/support/watched_gpu.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(watched_gpu, "by default it lists processes, and none of them touches CUPTI") {
  const program masked = deploy("masked", {{"COTENANT_OBSERVER_MASK", "0-2"}});
  const program client = deploy("client", {{"STAND_IN_FAULT", "captured"}});
  const program bare = deploy("", {{"CUDA_INJECTION64_PATH", ""}});
  const json seen = run_json("watch --once");
  CHECK(seen["devices"][0]["watts"].get<double>() == Approx(200).epsilon(0.2));
  CHECK(seen["devices"][1]["processes"].empty());
  CHECK(process_called(seen, "masked")["units"] == 3);
  CHECK(process_called(seen, "masked")["mps_client"] == false);
  const json own = process_called(seen, "client");
  CHECK(own["pid"] == client->pid());
  CHECK(own["mps_client"] == true);
  CHECK(own["memory_bytes"] == 500 << 20);
  CHECK((own["gpu_share"].is_null() && own["waiting_share"].is_null()));
  CHECK(process_called(seen, "python3")["has_observer"] == false);
  CHECK(state_of(*client, "states") == "0 0\n");
}

TEST_CASE_METHOD(watched_gpu, "a sample names the neighbour, and the report shows the incident") {
  const program victim = deploy("victim", {{"STAND_IN_KERNEL_US", "300"}});
  const program watcher = start("watch --sample 1s --format json --results w.jsonl");
  const auto has_stored = [&](const std::string& pattern) {
    return RE2::PartialMatch(launcher::read_small_file(path("w.jsonl")).value_or(""), pattern);
  };
  REQUIRE(eventually([&] { return has_stored(R"("waiting_share":0.0,)"); }));
  const program hog = deploy("<b>hog\x1b", {{"STAND_IN_KERNEL_US", "20000"}});
  REQUIRE(eventually([&] {
    return has_stored(R"("waiting_share":0\.[3-9]\d*,"blame":\[\{"neighbour":"<b>hog)");
  }));
  const outcome printed = stop(*watcher);
  CHECK(printed.status == 0);
  const auto lines = split(trimmed(printed.output), '\n');
  CHECK(process_called(parse_json(lines.back()), "victim")["pid"] == victim->pid());

  const std::string text = run("report w.jsonl --details").output;
  CHECK_THAT(text, contains("victim on cuda:0 waited") && contains("<b>hog  arrived") &&
                       !contains("\x1b"));
  CHECK_THAT(run("report w.jsonl --format html").output,
             contains("&lt;b&gt;hog") && !contains("<b>hog"));
  CHECK(run_json("report w.jsonl")["snapshots"].size() == lines.size());
  CHECK_THAT(run("export w.jsonl --to shell --dir d").errors,
             contains("it is from `launcher watch`"));
  CHECK_THAT(run("watch --once --results w.jsonl").errors, contains("--overwrite"));
}

TEST_CASE_METHOD(watched_gpu, "beside a process that cannot be recorded, shares are unknown") {
  const auto [variable, value, reason] = GENERATE(table<std::string, std::string, std::string>(
      {{"CUDA_INJECTION64_PATH", "", "libcotenant-observer.so"},
       {"STAND_IN_FAULT", "profiler", "torch.profiler"},
       {"STAND_IN_FAULT", "drops", "lost"},
       {"STAND_IN_FAULT", "captured", "clients"}}));
  const program seen = deploy("seen");
  const program other = deploy("other", {{variable, value}});
  const outcome result = run("watch --once --sample --out - --out seen.json");
  CHECK_THAT(result.output, contains("are unknown") && contains(reason));
  const json own = process_called(parse_json(read("seen.json")), "seen");
  CHECK((own["gpu_share"].is_null() && own["waiting_share"].is_null()));
  CHECK(own["launches_per_s"] > 0);
  CHECK(stop(*other).status == 0);
}

TEST_CASE_METHOD(watched_gpu, "a machine is compared with its placement") {
  place_awkward_fleet("", "sharing = 'mps'\n");
  REQUIRE(run("export r.jsonl --to shell --dir d").status == 0);
  CHECK_THAT(read("d/run.sh"), contains("COTENANT_NAME=gpu1-mps-2") &&
                                   contains("CUDA_INJECTION64_PATH=") &&
                                   !contains("\nneeds_file /"));
  const program outside = deploy("gpu1-mps-2");
  const program stranger = deploy("notebook");
  const outcome result = run("watch --once --expect r.jsonl");
  CHECK(result.status == 3);
  CHECK_THAT(result.output, contains("gpu1-mps-2 on cuda:0 runs outside MPS.") &&
                                contains("notebook on cuda:0 is not in the plan") &&
                                contains("gpu1-n-id-i is not on its GPU."));
  CHECK_THAT(run("watch --expect r.jsonl --gpus 2").errors, contains("the decision has only 1"));
  CHECK_THAT(run("watch --expect upload").errors,
             contains("expect: these results hold no decision"));
}

}  // namespace
}  // namespace cotenant::testing
