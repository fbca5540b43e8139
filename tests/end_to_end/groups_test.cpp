// Workers that complete each query together, on the host.

#include <algorithm>
#include <chrono>
#include <csignal>
#include <string>
#include <thread>
#include <vector>

#include <fmt/format.h>

#include "ipc/phase.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

constexpr const char* briefly =
    " --backend host --duration 100ms --warmup 0 --repeats 1 --wait block --no-probe --quiet ";

TEST_CASE_METHOD(workspace, "a group's query counts once, and gives the bandwidths of nccl-tests") {
  const json point =
      run_json(std::string{"--workload all-reduce --procs 4 --size 64KiB"} + briefly)["points"][0];
  const json& workers = point["trials"][0]["workers"];
  const double qps = point["qps"];
  CHECK(workers[0]["qps"] == qps);
  CHECK(std::ranges::count_if(workers, [](const json& each) { return each["queries"] == 0; }) == 3);
  CHECK(point["fairness"].is_null());
  const json& tenant = point["tenants"][0];
  CHECK(tenant["algbw_gb_per_s"].get<double>() == Approx(qps * 65536 / 1e9));
  CHECK(tenant["busbw_gb_per_s"].get<double>() == Approx(qps * 65536 / 1e9 * 1.5));
}

TEST_CASE_METHOD(workspace, "a group has one schedule of arrivals, whatever its size") {
  const std::string dispatch = GENERATE("split", "shared");
  const json point = run_json(
      "--workload stages --procs 3 --matrix 8 --inflight 2 --rate 100 --arrival uniform --backend "
      "host "
      "--duration 1s --repeats 1 --wait block --no-probe --quiet --dispatch " +
      dispatch)["points"][0];
  CHECK(point["offered_qps"].get<double>() == Approx(100).margin(1.5));
  CHECK(point["tenants"][0]["ideal_idle_share"].is_null());
}

TEST_CASE_METHOD(workspace, "a split product is set against the unsplit one") {
  const json points =
      run_json(std::string{"--workload split-matmul --procs 1,2 --matrix 32"} + briefly)["points"];
  CHECK(points[0]["tenants"][0]["speedup_over_unsplit"].is_null());
  CHECK(points[1]["tenants"][0]["speedup_over_unsplit"].get<double>() ==
        Approx(points[1]["qps"].get<double>() / points[0]["qps"].get<double>()));
  CHECK(run_json(std::string{"--workload split-matmul --procs 2 --matrix 32 --algorithm direct"} +
                 briefly)["points"][0]["tenants"][0]["speedup_over_unsplit"] > 0);
}

TEST_CASE_METHOD(workspace, "ranks are dealt over devices, and their queries still count once") {
  use_faulty_worker("cuda");
  const json point = run_json(
      "--workload all-reduce --procs 4 --size 4Ki --backend cuda --devices 0,1 --duration 50ms "
      "--warmup 0 "
      "--repeats 1 --wait block --no-probe --observe off --quiet")["points"][0];
  CHECK(point["trials"][0]["workers"][1]["device"] == "cuda:1");
  CHECK(point["trials"][0]["workers"][0]["qps"] == point["qps"]);
  CHECK(point["tenants"][0]["memory_limit_share"].is_null());
}

TEST_CASE_METHOD(workspace,
                 "a rank that is killed in any phase is named, and the others are released") {
  const auto target =
      static_cast<ipc::phase>(GENERATE(range(0, static_cast<int>(ipc::phase::done) + 1)));
  const std::string wait = GENERATE("host", "stream", "kernel");
  if (wait != "stream" && target != ipc::phase::running) {
    return;  // a wait in the stream is the one that has no time limit of its own
  }
  use_faulty_worker("host");
  // Only a worker outside the group can lag without holding worker 1 back.
  const outcome result = run(fmt::format(
      "--env TRAP={}@{}@{} --size 4Ki --tenant name=group,workload=all-reduce,procs=2,peer-wait={} "
      "--tenant name=other --format json --timeout 60s {}",
      static_cast<int>(target), SIGKILL, target == ipc::phase::connecting ? 0 : 2, wait, briefly));
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, contains("worker 1 ") && contains("SIGKILL") &&
                                contains("while " + std::string{name_of(target)}) &&
                                !contains("worker 0 "));
  CHECK(result.printed()["points"][0]["tenants"][0].at("qps").is_null());
  CHECK(processes().empty());
}

TEST_CASE_METHOD(workspace,
                 "ranks that wait for a dead one end by themselves if the launcher is killed too") {
  const std::string wait = GENERATE("host", "stream", "kernel");
  const auto launcher = start(
      "--workload all-reduce --procs 3 --size 4Ki --backend host --duration 1h --no-probe --wait "
      "block --peer-wait " +
      wait);
  const std::vector<int> ranks = launcher->await_workers(3);
  std::this_thread::sleep_for(std::chrono::milliseconds{200});
  kill(launcher->pid(), SIGSTOP);
  kill(ranks[1], SIGKILL);
  kill(launcher->pid(), SIGKILL);
  CHECK(launcher->finish().status == 128 + SIGKILL);
  CHECK(eventually([&] { return processes().empty(); }));
}

TEST_CASE_METHOD(workspace, "a rank that drops a kernel is caught") {
  const std::string work = GENERATE("all-reduce --size 4Ki", "stages --matrix 16 --inflight 2",
                                    "split-matmul --matrix 16");
  use_faulty_worker("host");
  const std::string flags =
      "--procs 2 --backend host --duration 2s --repeats 1 --wait block --no-probe "
      "--workload " +
      work;
  const outcome wrong = run(flags + " --env FAULT=wrong@50");
  CHECK(wrong.status == 1);
  CHECK_THAT(wrong.errors, contains("wrong result"));
}

TEST_CASE_METHOD(workspace, "a rank that hangs is named, and not those that wait for it") {
  use_faulty_worker("host");
  const outcome result =
      run("--workload all-reduce --procs 2 --size 4Ki --backend host --duration 1min --repeats 1 "
          "--wait block --no-probe "
          "--timeout 2s --env FAULT=hang@50 --peer-wait " +
          std::string{GENERATE("host", "stream")});
  CHECK_THAT(result.errors, contains("worker 1 ") && contains("hung") && !contains("worker 0 "));
  CHECK(processes().empty());
}

TEST_CASE_METHOD(workspace,
                 "settings with which a group could deadlock or compute nonsense are refused") {
  const auto [flags, cause] = GENERATE(Catch::Generators::table<std::string, const char*>(
      {{"--workload all-reduce --procs 2 --sharing threads --peer-wait stream",
        "threads share hardware queues"},
       {"--workload stages --procs 2 --sharing threads --peer-wait kernel",
        "threads share hardware queues"},
       {"--workload all-reduce --procs 2 --start in-turn", "cannot load without each other"},
       {"tune --workload all-reduce --goal fewest --rate 100 --slo-p99 5ms",
        "they are no replicas"},
       {"compare --workload stages", "workload stages has only one kind of stream"},
       {"--workload all-reduce --procs 33", "allowed: 1 to 32"},
       {"--workload all-reduce --inflight 2", "workload add, matmul or stages"},
       {"--workload stages --procs 4 --layers 3", "too few for 4 stages"},
       {"--workload split-matmul --procs 5 --matrix 4", "more than the 4 columns"},
       {"--workload matmul --precision fp16", "allowed with library blas"},
       {"--host-share 10% --memory resident", "cannot reach the vectors"},
       {"--host-share 99% --size 10", "leaves the device too little"}}));
  const outcome result = run(flags + " --backend host");
  CHECK(result.status == 2);
  CHECK_THAT(result.errors, contains(cause));
}

TEST_CASE_METHOD(workspace, "a point whose host-share cannot be chosen fails alone") {
  use_faulty_worker("host");
  const outcome result = run(
      std::string{
          "--host-share auto --procs 1,2 --size 4 --streams 1 --env FAULT=wrong@1 --format json"} +
      briefly);
  CHECK(result.printed()["points"][0]["status"] == "ok");
  CHECK(result.printed()["points"][1]["status"] == "failed");
}

TEST_CASE_METHOD(workspace, "host-share auto is chosen once, said, and kept with the results") {
  const json point =
      run_json(std::string{"--host-share auto --size 64Ki --streams 1 --results r.jsonl"} +
               briefly)["points"][0];
  const double share = point["tenants"][0]["host_share"];
  CHECK(point["settings"]["host-share"] == "auto");
  CHECK_THAT(point["warnings"].dump(),
             contains(fmt::format("chose --host-share {:.0f}%", 100 * share)));
  CHECK(run_json("report r.jsonl")["points"][0]["tenants"][0]["host_share"] == share);
}

}  // namespace

}  // namespace cotenant::testing
