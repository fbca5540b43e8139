// From a profile to a prediction on the host. Each prediction is held against queueing theory for
// the speed that its profile measured, so a busy machine moves both alike.

#include "tests/support/python_program.hpp"
#include "tests/support/unmodified.hpp"

namespace cotenant::testing {
namespace {

struct profiled_sleeper : python_program {
  profiled_sleeper() {
    write_sleeper("0.01");
    qps = run_json(
        "profile --results p.profile --backend host --wait block --warmup 0 "
        "--duration 1s -- python3 p.py")["points"][0]["qps"];
  }

  double qps = 0;
};

TEST_CASE_METHOD(profiled_sleeper, "replicas and queues are predicted without starting a program") {
  const json closed = run_json("predict --profile p.profile --procs 1,3")["points"];
  CHECK(closed[0]["qps"].get<double>() == Approx(qps).epsilon(0.05));
  CHECK(closed[1]["qps"].get<double>() == Approx(3 * qps).epsilon(0.1));

  const json paced = run_json(
      "predict --profile p.profile --procs 2 --dispatch split,shared "
      "--rate " +
      std::to_string(qps))["points"];
  // At half load an M/D/1 queue adds half a service time, and a spread of the times adds more.
  CHECK(paced[0]["latency_ms"]["mean"].get<double>() * qps / 1000 > 1.25);
  CHECK(paced[1]["latency_ms"]["mean"] < paced[0]["latency_ms"]["mean"]);
  CHECK(paced[1]["keeps_up"] == true);

  const outcome overloaded =
      run("predict --profile p.profile --slo-p99 1s --rate " + std::to_string(2 * qps));
  CHECK(overloaded.status == 3);
  const double highest =
      run_json("predict --profile p.profile --rate max --slo-p99 5s")["points"][0]["max_rate"];
  CHECK((highest > 0.3 * qps && highest < qps));
  CHECK(starts() == 1);
}

TEST_CASE_METHOD(profiled_sleeper, "--check measures the same points, and keeps the two apart") {
  const json points = run_json(
      "predict --profile p.profile --check --repeats 2 --warmup 0 "
      "--duration 300ms --no-probe --results r.jsonl")["points"];
  REQUIRE(points.size() == 2);
  CHECK((points[0]["predicted"] == true && points[0]["trials"].size() == 1));
  CHECK((points[1]["predicted"] == false && points[1]["trials"].size() == 2));
  CHECK(points[1]["qps_range"].is_null());
  CHECK(starts() == 3);
  CHECK_THAT(run("report r.jsonl").output, contains("Predicted against measured"));
}

TEST_CASE_METHOD(profiled_sleeper,
                 "with a profile, tune measures only what it predicts to be best") {
  const outcome result =
      run("tune --profile p.profile --goal fewest --arrival uniform --slo-p99 1s --repeats 1 "
          "--warmup 0 "
          "--duration 4s --no-probe --format json --results r.jsonl --rate 220");
  const json printed = result.printed();
  CHECK(printed["points"][0]["predicted"] == false);
  CHECK(printed["tunings"][0]["deployment"][0]["replicas"] >= 3);
  CHECK_THAT(read("r.jsonl"), contains("predicted-worse"));
}

TEST_CASE_METHOD(profiled_sleeper,
                 "a prediction that holds costs one short trial before the fresh ones") {
  const outcome result =
      run("tune --profile p.profile --goal fewest --arrival uniform --slo-p99 5s --repeats 1 "
          "--warmup 0 --duration 16s --no-probe --rate 35");
  CHECK(starts() == 3);
  CHECK_THAT(result.output, contains("1 replica"));
  CHECK_THAT(result.output, contains("profiles predict"));
}

TEST_CASE_METHOD(python_program, "a rare stall in a profile does not rule out every prediction") {
  write_program(
      "for number, _ in enumerate(cotenant.queries()): time.sleep(0.025 if number % 100 == 50 else "
      "0.01)");
  REQUIRE(run("profile --results p.profile --backend host --wait block --warmup 0 --duration "
              "1030ms -- python3 p.py")
              .status == 0);
  CHECK_THAT(
      run("tune --profile p.profile --goal fewest --arrival uniform --slo-p99 5s --repeats 1 "
          "--warmup 0 --duration 14s --no-probe --rate 35")
          .output,
      contains("profiles predict"));
}

TEST_CASE_METHOD(profiled_sleeper,
                 "a predicted winner that fails is replaced, at no cost in status") {
  // Its first start is the short trial's.
  write_program(
      "print(end='.', file=open('count', 'a'), flush=True)\n"
      "if os.path.getsize('count') == 2: sys.exit(4)\n"
      "for _ in cotenant.queries(): time.sleep(0.01)");
  const outcome result =
      run("tune --profile p.profile --goal fewest --arrival uniform --slo-p99 5s --repeats 1 "
          "--warmup 0 --duration 16s --no-probe --format json --rate 35");
  const json points = result.printed()["points"];
  REQUIRE(points.size() == 2);
  CHECK((points[0]["status"] == "failed" && points[1]["status"] == "ok"));
  CHECK(result.status != 1);
}

TEST_CASE_METHOD(
    profiled_sleeper,
    "a confirmed winner keeps its budget when resumed, and stands if a later one fails") {
  const std::string command =
      "tune --profile p.profile --goal fewest --arrival uniform --slo-p99 5s --repeats 1 "
      "--warmup 0 --duration 16s+ --no-probe --rate 35 --results r.jsonl --resume";
  const json first = run_json(command)["points"][0]["settings"];
  REQUIRE(first["budget"] != "auto");
  const std::string stored = read("r.jsonl");
  const outcome refused = run(command + " --reuse windows");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.errors, contains("another --reuse"));
  CHECK(read("r.jsonl") == stored);

  json later = json::parse(shell(R"(grep '"type":"point"' r.jsonl | tail -n 1)").output);
  later["point"] = later["point"].get<int>() + 1;
  const json failure = {
      {"type", "trial"}, {"point", later["point"]}, {"repeat", 0}, {"error", "it crashed"}};
  write("r.jsonl", read("r.jsonl") + later.dump() + "\n" + failure.dump() + "\n");
  const json resumed = run_json(command + " --timeout 7min")["points"];
  CHECK(resumed[0]["settings"]["budget"] == first["budget"]);
  CHECK(resumed[0]["settings"]["timeout"] == "420s");
  CHECK(resumed[1]["status"] == "failed");
}

TEST_CASE_METHOD(profiled_sleeper, "a predicted winner that clearly misses is not measured again") {
  write_sleeper("0.04");
  const json points =
      run("tune --profile p.profile --goal fewest --arrival uniform --slo-p99 5s --repeats 1 "
          "--warmup 0 --duration 4s --no-probe --format json --rate 150 --budget 22s")
          .printed()["points"];
  CHECK(points[0]["overloaded"] == true);
  for (std::size_t index = 1; index < points.size(); ++index) {
    CHECK(points[index]["settings"]["procs"] != points[0]["settings"]["procs"]);
  }
}

TEST_CASE_METHOD(profiled_sleeper,
                 "the search goes on after a predicted winner's fresh trials miss") {
  // It is as fast as its profile only in the short trial.
  write_program(
      "pause = 0.04 if os.path.exists('again') else 0.01\nopen('again', 'w')\n"
      "for _ in cotenant.queries(): time.sleep(pause)");
  const json points =
      run("tune --profile p.profile --goal fewest --arrival uniform --slo-p99 5s --repeats 1 "
          "--warmup 0 --duration 14s --no-probe --format json --rate 35")
          .printed()["points"];
  REQUIRE(points.size() >= 2);
  CHECK(points[0]["overloaded"] == true);
  CHECK(points[1]["settings"]["procs"] > points[0]["settings"]["procs"]);
}

TEST_CASE_METHOD(unmodified, "a server's profile shows how many requests it serves at once") {
  write("server.py",
        launcher::read_small_file(source_file("tests/programs/server.py")).value_or(""));
  const json runs = run_json(
      "profile --results s.profile --backend host --warmup 100ms --duration 1s --workload server "
      "--url http://127.0.0.1:{port}/ -- python3 server.py {port} --threads 4 --ms 50")["points"];
  const json predicted = run_json("predict --profile s.profile --inflight 1,32")["points"];
  CHECK_THAT(run("report s.profile").output, contains("Alone, one worker reaches"));
  CHECK(predicted[0]["qps"].get<double>() == Approx(runs.front()["qps"]).epsilon(0.1));
  double most = 0;
  for (const json& each : runs) {
    most = std::max(most, each["qps"].get<double>());
  }
  CHECK(predicted[1]["qps"].get<double>() == Approx(most).epsilon(0.2));
}

TEST_CASE_METHOD(python_program, "a profile is of one worker, and needs a file") {
  CHECK_THAT(run("profile --backend host").errors, contains("--results model.profile"));
  CHECK_THAT(run("profile --backend host --results p --procs 2").errors,
             contains("give this to `launcher predict`"));
}

}  // namespace
}  // namespace cotenant::testing
