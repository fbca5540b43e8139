// What is judged of programs whose right answer is known. A noisy machine cannot change it.

#include <string>

#include "tests/support/catch.hpp"
#include "tests/support/python_program.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(python_program, "the gate fails a slower arm when both are overloaded") {
  write_sleeper("float(sys.argv[1])");
  const outcome result = run(
      measuring("compare --by param.x --param x=0.01,0.05 --rate 500 --duration 300ms --repeats 2 "
                "--fail-if-slower 10% --format json",
                "{x}"));
  CHECK(result.status == 3);
  const json compared = result.printed().at("comparisons").at(0);
  CHECK(compared.at("metric") == "qps");
  CHECK(compared.at("ratio") < 0.7);
}

TEST_CASE_METHOD(python_program, "a target that saved results missed fails a gate") {
  write_sleeper("0.002");
  REQUIRE(run(measuring("--slo-p99 1ms --duration 100ms --repeats 2")).status == 3);
  REQUIRE(shell("cp r.jsonl new.jsonl").status == 0);
  const outcome result = run("compare r.jsonl new.jsonl --fail-if-slower 99%");
  CHECK(result.status == 3);
  CHECK_THAT(result.errors, contains("target"));
}

TEST_CASE_METHOD(python_program, "a closed loop meets no target through stalls") {
  write_program("for n in cotenant.queries(): n == 1000 and time.sleep(1)");
  const outcome result = run(measuring("--slo-p99 200ms --duration 2s --repeats 1 --format json"));
  const json tenant = result.printed().at("points")[0].at("tenants")[0];
  CHECK(result.status == 3);
  CHECK(tenant.at("slo_met") == false);
  CHECK(tenant.at("stalls").at("longest_ms") >= 900);
}

TEST_CASE_METHOD(python_program, "a worker that is stuck through the whole window has a latency") {
  write_program("for n in cotenant.queries(): time.sleep(1 if n == 1 else 0.001)");
  const json point = run_json(measuring("--duration 100ms --repeats 1")).at("points")[0];
  CHECK(point.at("latency_ms").at("max") >= 990);
}

TEST_CASE_METHOD(python_program, "a starved tenant is a result") {
  // The low tenant gets its turn only when the high one has run no query for a while.
  write("busy", "");
  write_program(
      "for n in cotenant.queries():\n  time.sleep(0.001)\n"
      "  if os.environ['WHO'] == 'high': os.utime('busy')\n"
      "  else:\n"
      "    while n == 1 and time.time() < os.path.getmtime('busy') + 2: time.sleep(0.01)");
  const json point = run_json(measuring("--tenant name=low,env=WHO=low --tenant "
                                        "name=high,env=WHO=high --timeout 30s --duration 200ms "
                                        "--repeats 1"))
                         .at("points")[0];
  CHECK(point.at("status") == "ok");
  CHECK(point.at("tenants")[0].at("starved") == true);
  CHECK(point.at("tenants")[0].at("qps") == 0);
  CHECK(point.at("tenants")[1].at("starved") == false);
}

TEST_CASE_METHOD(python_program, "a tenant has the same arrivals alone as in company") {
  write_sleeper("0.001");
  const json points =
      run_json(
          measuring("--tenant name=a,rate=60 --tenant name=b,rate=60 --duration 1s --repeats 2"))
          .at("points");
  const json& tenants = points.at(0).at("tenants");
  const auto arrivals = [](const json& figures) { return figures.at("latency_ms").at("samples"); };
  CHECK(arrivals(tenants[0]) == arrivals(tenants[0].at("alone")));
  CHECK(arrivals(tenants[1]) == arrivals(tenants[1].at("alone")));
  CHECK(arrivals(tenants[0]) != arrivals(tenants[1]));
}

TEST_CASE_METHOD(python_program, "a shared queue gives each arrival to one worker, who is free") {
  write_program("for _ in cotenant.queries(): time.sleep(0.1 if cotenant.rank() else 0.001)");
  const json point =
      run_json(measuring("--procs 2 --rate 100 --arrival uniform --dispatch shared --duration 2s "
                         "--repeats 1"))
          .at("points")[0];
  CHECK(point.at("latency_ms").at("samples").get<double>() == Approx(200).margin(1));
  CHECK(point.at("trials")[0].at("workers")[1].at("qps") <= 10);
  CHECK(point.at("tenants")[0].at("overloaded") == false);
  CHECK_THAT(run("report r.jsonl --details").output, contains("shared"));
}

TEST_CASE_METHOD(python_program, "a failed pilot is resumed, and a failed run hides no good one") {
  write_program(
      "if os.path.getsize('starts') == 1: sys.exit('flaky')\nfor _ in cotenant.queries(): pass");
  const std::string flags = "--target-ci 50% --duration 50ms --repeats 2";
  REQUIRE(run(measuring(flags)).status == 1);
  REQUIRE(shell("cp r.jsonl failed.jsonl").status == 0);
  CHECK(run(measuring(flags + " --resume")).status == 0);
  REQUIRE(shell("rm r.jsonl*").status == 0);
  REQUIRE(run(measuring(flags)).status == 0);
  const json points = run("report failed.jsonl r.jsonl --format json").printed().at("points");
  REQUIRE(points.size() == 1);
  CHECK(points[0].at("qps") > 0);
}

}  // namespace
}  // namespace cotenant::testing
