#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(workspace,
                 "tenants are run together and alone, and unlike ones are never summed") {
  const json printed = run_json(
      std::string{"--tenant name=small,procs=2 --tenant "
                  "name=large,size=64Ki,workload=matmul,matrix=32 --wait block --results r.jsonl"} +
      quick);
  REQUIRE(printed["points"].size() == 1);
  const json& only = printed["points"][0];
  CHECK(only.at("qps").is_null());
  CHECK(only["trials"][0].at("qps").is_null());
  double shares = 0;
  for (const json& each : only["tenants"]) {
    CHECK(each["qps_slowdown"].get<double>() ==
          Approx(each["alone"]["qps"].get<double>() / each["qps"].get<double>()));
    shares += 1 / each["qps_slowdown"].get<double>();
  }
  CHECK(only["weighted_speedup"].get<double>() == Approx(shares));
  CHECK(only["tenants"][0]["device_memory_bytes"] == 2 * 3 * 4 * 4096);
  CHECK_THAT(run("report r.jsonl --details").output,
             contains("Alone and in company") && !contains("\ntotal "));
}

TEST_CASE_METHOD(
    workspace,
    "workers are dealt over devices, with a total for each, beside a tenant on the host") {
  use_faulty_worker("cuda");
  const json tenants = run_json(std::string{"--tenant name=gpus,backend=cuda,procs=3,devices=1,0 "
                                            "--tenant name=cpu --wait block --repeats 1"} +
                                quick)["points"][0]["tenants"];
  const json& devices = tenants[0]["devices"];
  REQUIRE(devices.size() == 2);
  CHECK(devices[0]["qps"].get<double>() + devices[1]["qps"].get<double>() ==
        Approx(tenants[0]["qps"].get<double>()));
  CHECK(tenants[1]["devices"][0]["device"] == "host:0");
}

TEST_CASE_METHOD(workspace, "an open loop offers exactly its rate, whatever is in flight") {
  const json only = run_json(
      "--backend host --size 4Ki --procs 2 --rate 200 --arrival uniform --duration 1s --warmup 0 "
      "--repeats 1 --no-probe --inflight " +
      std::string{GENERATE("1 --wait block", "3")})["points"][0];
  CHECK(only["offered_qps"].get<double>() == Approx(200).margin(4));
}

TEST_CASE_METHOD(workspace, "overload is reported as overload, and misses the target") {
  const outcome result =
      run(std::string{"--rate 100M --slo-p99 1h --repeats 1 --format json"} + quick);
  CHECK(result.status == 3);
  const json only = result.printed()["points"][0];
  CHECK(only["overloaded"] == true);
  CHECK(only["slo_met"] == false);
  CHECK(only["offered_qps"].get<double>() == Approx(1e8).epsilon(0.01));
  CHECK(only["unfinished"] > 0);
}

TEST_CASE_METHOD(workspace, "rate max says so when no rate meets the target") {
  const outcome result =
      run(std::string{"--rate max --slo-p99 1us --repeats 1 --size 64Ki --backend host --duration "
                      "30ms --warmup 0 --no-probe --format json"});
  CHECK(result.status == 3);
  CHECK(result.printed()["points"][0].at("slo_met") != true);
  CHECK(result.printed()["points"][0].at("max_rate").is_null());
  CHECK_THAT(run("--rate max").errors, contains("--slo-p99"));
}

}  // namespace
}  // namespace cotenant::testing
