// One start of a program that serves many windows.

#include <string>

#include "tests/support/catch.hpp"
#include "tests/support/python_program.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(python_program, "a program starts as often as reuse needs, and in every repeat") {
  const auto [flags, expected] = GENERATE(Catch::Generators::table<std::string, std::size_t>(
      {{"--rate 50,100", 2},
       {"--rate 50,100 --reuse none", 4},
       {"--procs 1,2", 6},
       {"--procs 1,2 --reuse workers", 4},
       {"--tenant name=a --tenant name=b", 8},
       {"--tenant name=a --tenant name=b --reuse workers", 4},
       {"--env A=1 --param x=1,2 --reuse workers", 4}}));
  write_sleeper("0.001");
  const json points = run_json(measuring(flags + " --duration 100ms --repeats 2",
                                         flags.ends_with("x=1,2 --reuse workers") ? "{x}" : ""))
                          .at("points");
  CAPTURE(flags);
  CHECK(starts() == expected);
  for (const json& each : points) {
    CHECK(each.at("trials").size() == 2);
  }
}

TEST_CASE_METHOD(python_program, "a program that has read a setting starts again when it changes") {
  write_program("print('at', cotenant.setting('rate'))\nfor _ in cotenant.queries(): pass");
  REQUIRE(run(measuring("--rate 50,100 --duration 100ms --repeats 1")).status == 0);
  CHECK(starts() == 2);
  CHECK_THAT(read("r.jsonl.log"), contains("at 50") && contains("at 100"));
}

TEST_CASE_METHOD(python_program, "a run is not resumed with another reuse") {
  write_sleeper("0.001");
  REQUIRE(run(measuring("--duration 100ms --repeats 1")).status == 0);
  CHECK_THAT(run(measuring("--duration 100ms --repeats 2 --resume --reuse none")).errors,
             contains("another --reuse"));
}

TEST_CASE_METHOD(python_program, "a parked worker runs no query") {
  write_program(
      "times = [time.sleep(0.01) or time.monotonic() for _ in cotenant.queries()]\n"
      "open(f'count{cotenant.rank()}', 'w').write(str(len(times)))");
  const json points =
      run_json(measuring("--procs 1,2 --reuse workers --duration 1s --repeats 1")).at("points");
  CHECK(points[0].at("trials")[0].at("workers").size() == 1);
  CHECK(std::stoi(read("count1")) < 0.8 * std::stoi(read("count0")));
}

TEST_CASE_METHOD(python_program, "rate max starts a program once a repeat, and has an interval") {
  write_program("for _ in cotenant.queries(): time.sleep(0.0002)");
  const json point =
      run_json(measuring("--rate max --slo-p99 2s --duration 100ms --budget 10s --repeats 2"))
          .at("points")[0];
  CHECK(starts() == 2);
  CHECK(point.at("trials")[0].at("seed") != point.at("trials")[1].at("seed"));
  const json tenant = point.at("tenants")[0];
  CHECK(tenant.at("max_rate_ci95")[0] <= tenant.at("max_rate"));
  CHECK(tenant.at("max_rate_ci95")[1] >= tenant.at("max_rate"));
}

TEST_CASE_METHOD(python_program, "ranks that wait for each other stop at the same query") {
  REQUIRE(shell("mkfifo f0 f1").status == 0);
  write_program(
      "rank = cotenant.rank()\n"
      "mine, other = os.open(f'f{rank}', os.O_RDWR), os.open(f'f{1 - rank}', os.O_RDWR)\n"
      "for n in cotenant.queries():\n  os.write(other, b'x')\n  os.read(mine, 1)\n"
      "open(f'last{rank}', 'w').write(str(n))");
  const outcome result =
      run(measuring("--procs 2 --duration 50ms,100ms --repeats 3 --timeout 20s"));
  CHECK(result.errors.find("failed") == std::string::npos);
  CHECK(result.status == 0);
  CHECK_FALSE(read("last0").empty());
  CHECK(read("last0") == read("last1"));
}

}  // namespace
}  // namespace cotenant::testing
