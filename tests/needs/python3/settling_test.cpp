// Windows that the system decides, and gates, on real servers. tests/simulation has the cases that
// take minutes.

#include "tests/support/unmodified.hpp"

namespace cotenant::testing {
namespace {

struct settling : unmodified {
  /// A command without the fixed warm-up of other tests.
  [[nodiscard]] std::string loading(const std::string& flags, const std::string& options,
                                    const std::string& file = "r.jsonl") const {
    static_cast<void>(serving(""));
    return flags +
           " --workload server --url http://127.0.0.1:{port}/ --backend host --no-probe "
           "--results " +
           file + " -- python3 server.py {port} " + options;
  }
};

TEST_CASE_METHOD(settling, "a cold server is measured once it is warm") {
  const outcome result = run(loading("--repeats 1 --details", "--ms 50 --cold 4"));
  CHECK_THAT(result.output, contains("to warm up"));
  const json point = run("report r.jsonl --format json").printed()["points"][0];
  CHECK(point["trials"][0]["warmup_s"] > 3);
  CHECK(point["latency_ms"]["p50"] < 100);
}

TEST_CASE_METHOD(settling, "a window does not inherit the backlog of another") {
  const json points =
      run_json(loading("--rate 100,2 --arrival uniform --request-timeout 2s --duration 3s "
                       "--warmup 0 --repeats 2",
                       "--ms 100 --threads 1"))["points"];
  CHECK(points[0]["overloaded"] == true);
  // The overload explains the time-outs, so the log has nothing to add.
  CHECK(points[0]["errors"] > 0);
  CHECK_THAT(run("report r.jsonl --details").output, !contains("may say why"));
  CHECK(points[1]["errors"] == 0);
  CHECK(points[1]["keeps_up"] == true);
}

TEST_CASE_METHOD(settling, "stalls miss a target that is only three times a query's time") {
  const outcome result =
      run(loading("--slo-p99 300ms --duration 8s --warmup 0 --repeats 1 --format json",
                  "--ms 60 --fault stall --after 40 --every 1000"));
  CHECK(result.status == 3);
  CHECK(result.printed()["points"][0]["stalls"]["longest_ms"] >= 500);
}

TEST_CASE_METHOD(settling, "errors are no overload, and fail a gate") {
  const std::string flags = "--rate 50 --duration 2s --warmup 0 --repeats 2";
  const outcome result = run(loading(flags, "--fault fail --after 5 --every 10", "new.jsonl"));
  CHECK_THAT(result.output, contains("keep up with 50.0 QPS, but"));
  REQUIRE(run(loading(flags, "", "old.jsonl")).status == 0);
  const outcome gate = run("compare old.jsonl new.jsonl --fail-if-slower 5%");
  CHECK(gate.status == 3);
  CHECK_THAT(gate.errors, contains("has errors in"));
}

TEST_CASE_METHOD(settling, "a gate names a slower first token, though the command has changed") {
  const std::string flags =
      R"(--api openai --request {"max_tokens":2} --duration 2s --warmup 0 --repeats 3)";
  REQUIRE(run(loading(flags, "--first-ms 20 --ms 100", "old.jsonl")).status == 0);
  REQUIRE(run(loading(flags, "--first-ms 400 --ms 50", "new.jsonl")).status == 0);
  const std::string metric = GENERATE("", " --metric first-token");
  const outcome gate = run("compare old.jsonl new.jsonl --fail-if-slower 80%" + metric);
  CHECK(gate.status == 3);
  CHECK_THAT(gate.errors, contains("to the first token"));
}

TEST_CASE_METHOD(settling, "too few queries leave a target undecided, and one trial a gate") {
  const std::string flags = "--rate 20 --duration 1s --warmup 0 --repeats 1";
  const outcome result = run(loading(flags + " --slo-p99 10s", ""));
  CHECK(result.status == 4);
  CHECK_THAT(result.output, contains("It would take about --duration"));
  REQUIRE(run(loading(flags, "", "old.jsonl")).status == 0);
  REQUIRE(run(loading(flags, "", "new.jsonl")).status == 0);
  CHECK(run("compare old.jsonl new.jsonl --fail-if-slower 5%").status == 4);
}

TEST_CASE_METHOD(settling,
                 "a search for the highest rate shows its steps, and resumes after them") {
  const std::string flags =
      "--rate max --slo latency:p90=2s --duration 1s+ --warmup 0 --budget 20s";
  const outcome first = run(loading(flags, "--ms 20 --threads 1"));
  CHECK_THAT(first.errors, contains("left: a closed loop gives") && contains(" QPS: "));
  const json point = run("report r.jsonl --format json").printed()["points"][0];
  CHECK(point["settings"]["repeats"] == 1);
  CHECK(point["max_rate"] < 50);

  // The file as an interruption after the last step would have left it.
  write("cut", R"(sed -i '/"type":"trial"/,$d' r.jsonl; rm r.jsonl.log)");
  REQUIRE(shell("sh cut").status == 0);
  CHECK(run(loading(flags + " --resume", "--ms 20 --threads 1")).status == first.status);
  CHECK(read("r.jsonl.log").find("listening") == std::string::npos);
  CHECK(run("report r.jsonl --format json").printed()["points"][0]["max_rate"] ==
        point["max_rate"]);
}

TEST_CASE_METHOD(settling, "a resumed run does not spend a budget twice") {
  const std::string flags = "--rate 5 --slo-p99 10s --warmup 0 --duration 2s+ --budget 3s";
  REQUIRE(run(loading(flags, "")).status == 4);
  const auto trials = [&] {
    return run("report r.jsonl --format json").printed()["points"][0]["trials"];
  };
  const json before = trials();
  REQUIRE(before.size() < 3);
  CHECK(run(loading(flags + " --resume", "")).status == 4);
  CHECK(trials() == before);
}

TEST_CASE_METHOD(settling,
                 "a target for a figure does not end a window before the others are decided") {
  const json point =
      run(loading(R"(--api openai --request {"max_tokens":2} --rate 20 --repeats 1 --warmup 0 )"
                  "--slo first-token:p98=5s --slo-tokens-per-s 1 --format json",
                  "--ms 1"))
          .printed()["points"][0];
  CHECK(point["targets"]["first-token:p98"]["met"] == true);
}

TEST_CASE_METHOD(settling, "a server that fails every request does not keep the window shut") {
  const outcome result =
      run(loading("--repeats 1 --warmup 100ms+ --budget 1h", "--fault fail --after 1"));
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, contains("HTTP 500"));
}

TEST_CASE_METHOD(settling, "tune does not start if its fresh trials could not prove the target") {
  const outcome result =
      run(loading("tune --goal fewest --rate 41 --slo-p99 2s --duration 1s", ""));
  CHECK(result.status == 2);
  CHECK_THAT(result.errors, contains("to show that a target is met"));
}

TEST_CASE_METHOD(unmodified, "copies that take turns on a lock are no faster than one") {
  const json points =
      run_json(running("--workload job --procs 1,4", "flock lock sleep 0.5"))["points"];
  CHECK(points[1]["qps"] <= 2.2);
  CHECK(points[1]["qps"].get<double>() > 0.7 * points[0]["qps"].get<double>());
}

}  // namespace
}  // namespace cotenant::testing
