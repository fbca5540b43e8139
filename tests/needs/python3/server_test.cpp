// Servers of known service time, and servers that go wrong.

#include <fmt/format.h>

#include "launcher/system/ports.hpp"
#include "tests/support/python_program.hpp"
#include "tests/support/unmodified.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(unmodified,
                 "a server with 8 threads and 20 ms of service is not overloaded at 200 QPS") {
  const json point = run_json(serving("--rate 200 --arrival uniform --duration 3s",
                                      "--threads 8 --ms 20 --loading 0.3"))["points"][0];
  CHECK(point["overloaded"] == false);
  CHECK(point["errors"] == 0);
  const json& latency = point["latency_ms"];
  CHECK(latency["samples"].get<double>() == Approx(600).margin(1));
  CHECK(latency["min"] >= 20);
  // Only the requests in flight at an edge of the window count in part.
  const double most_in_flight = 1 + (200 * latency["max"].get<double>() / 1000);
  CHECK(point["qps"].get<double>() * 3 == Approx(600).margin(most_in_flight));
  CHECK(processes().empty());
}

TEST_CASE_METHOD(unmodified, "with one thread it is, and its QPS is what it served") {
  const json point = run_json(
      serving("--rate 100 --duration 2s+ --budget 20s", "--threads 1 --ms 20"))["points"][0];
  CHECK(point["overloaded"] == true);
  CHECK(point["qps"] <= 51);
}

TEST_CASE_METHOD(unmodified, "an open loop holds arrivals back only at its cap, and says so") {
  const json point =
      run_json(serving("--rate 100 --duration 300ms --max-inflight 2", "--ms 100"))["points"][0];
  CHECK(point["generator"]["held_back"] > 0);
  CHECK_THAT(point["warnings"].dump(), contains("max-inflight"));
}

TEST_CASE_METHOD(unmodified,
                 "with a shared queue, the replica with fewer requests out gets the next") {
  // Replica 1 can serve 10 a second.
  const json point = run_json(serving("--procs 2 --dispatch shared --rate 100 --duration 1s",
                                      "--threads 1 --ms {rank}01"))["points"][0];
  const json& workers = point["trials"][0]["workers"];
  CHECK(workers[0]["queries"] > 2 * workers[1]["queries"].get<double>());
  CHECK(point["overloaded"] == false);
}

TEST_CASE_METHOD(unmodified,
                 "neither longer answers nor a burst at the end of a trace pass for overload") {
  const bool bursts = GENERATE(false, true);
  std::string trace = "time_ms,max_tokens\n0,2\n500,2\n";
  for (int row = 1; row <= 18; ++row) {
    trace += fmt::format("{},{}\n", bursts ? 900 : 50 * row, bursts ? 2 : 2 + row);
  }
  write("t.csv", trace);
  const json point =
      run_json(serving("--api openai --replay t.csv",
                       bursts ? "--threads 1 --ms 10" : "--threads 64 --ms 40"))["points"][0];
  CHECK(point["overloaded"] == false);
  CHECK(point["latency_ms"]["samples"] == 20);
}

TEST_CASE_METHOD(unmodified, "a search for the highest rate shows the errors that defeat it") {
  const outcome result =
      run(serving("--rate max --slo-p99 1s --duration 100ms --budget 20s --format json",
                  "--ms 5 --fault fail --after 1 --every 3"));
  CHECK(result.status == 3);
  CHECK(result.printed()["points"][0]["errors"] > 0);
}

TEST_CASE_METHOD(unmodified, "a closed loop keeps so many requests out at each replica") {
  const json point =
      run_json(serving("--procs 2 --inflight 3 --duration 1s", "--ms 100"))["points"][0];
  // Little's law holds however slow the machine is.
  CHECK(point["qps"].get<double>() * point["latency_ms"]["mean"].get<double>() / 1e3 ==
        Approx(6).epsilon(0.2));
}

TEST_CASE_METHOD(unmodified,
                 "a server that cannot serve gets a clear message, and nothing is left running") {
  const auto [options, message] = GENERATE(Catch::Generators::table<std::string, const char*>(
      {{"--fault crash", "the server was killed by SIGABRT"},
       {"--fault crash --after 3", "the server was killed by SIGABRT"},
       {"--fault hang", "no answer within 1s"},
       {"--fault fail", "HTTP 500: out of memory"},
       {"--fault fail --after 1",
        "no request of the window got a good answer; the server gave HTTP 500"},
       {"--fault redirect", "a redirect, which is not followed"},
       {"--fault endless", "still streaming after 1s"},
       {"--fault break_off", "a stream that broke off"},
       {"--loading 100", "did not get ready"}}));
  const outcome result = run(serving(
      "--api openai --request {\"max_tokens\":2} --request-timeout 1s --timeout 4s --duration 2s",
      options));
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, contains(message));
  CHECK(processes().empty());
}

TEST_CASE_METHOD(unmodified,
                 "a refused connection names the port on which the server does listen") {
  static_cast<void>(serving(""));
  const std::string command =
      for_programs + std::string{"--overwrite --timeout 4s -- python3 server.py 0"};
  const outcome refused =
      run("--workload server --url http://127.0.0.1:{port}/ --env P={port}" + command);
  CHECK(refused.status == 1);
  CHECK_THAT(refused.errors,
             contains("Connection refused") && contains("the server listens on port"));
  CHECK_THAT(run(command).errors, contains("probably --workload server"));
  CHECK(processes().empty());
}

TEST_CASE_METHOD(unmodified,
                 "errors and time-outs are counted apart, are no QPS, and miss a target") {
  const auto [fault, counter] =
      GENERATE(std::pair{"fail", "failed"}, std::pair{"hang", "timed_out"});
  const outcome result = run(serving(
      "--rate 100 --arrival uniform --duration 1s --request-timeout 1s --slo-p99 10s --format json",
      std::string{"--after 1 --every 4 --fault "} + fault));
  CHECK(result.status == 3);
  const json point = result.printed()["points"][0];
  CHECK(point["errors"].get<double>() == Approx(25).margin(2));
  CHECK(point["error_details"][counter] == point["errors"]);
  CHECK(point["latency_ms"]["samples"].get<int>() + point["errors"].get<int>() == 100);
  CHECK(point["qps"] <= 77);
  CHECK(point["slo_met"] == false);
}

TEST_CASE_METHOD(unmodified,
                 "a kept-alive connection that the server closes is no error, however often") {
  const json point =
      run_json(serving("--duration 500ms", "--fault drop --after 1 --every 2"))["points"][0];
  CHECK(point["errors"] == 0);
  CHECK(point["qps"] > 0);
}

TEST_CASE_METHOD(unmodified, "each figure of a stream has its own target") {
  const outcome result =
      run(serving("--api openai --request {\"max_tokens\":3} --rate 120 --arrival uniform "
                  "--duration 1s --format json "
                  "--slo first-token:p90=10s --slo-token-gap 1ms --slo-tokens-per-s 1000",
                  "--ms 5"));
  CHECK(result.status == 3);
  const json point = result.printed()["points"][0];
  CHECK(point["tokens"]["answer"] == 360);
  CHECK(point["first_token_ms"]["min"] >= 5);
  CHECK(point["token_gap_ms"]["samples"] == 240);
  CHECK(point["targets"].at("first-token:p90").at("verdict") != "missed");
  CHECK(point["token_gap_ms"]["p99"] > 1);
  CHECK(point["targets"]["slo-token-gap"]["verdict"] != "met");
  CHECK(point["targets"]["slo-tokens-per-s"]["met"] == false);
}

TEST_CASE_METHOD(unmodified,
                 "a header reaches the server past any proxy, and its value is in no output") {
  static_cast<void>(serving(""));
  variables["http_proxy"] = fmt::format("http://127.0.0.1:{}", launcher::free_ports(1).front());
  const std::string settings = GENERATE(
      "--header 'Authorization: Bearer s3cret' --workload server --url http://127.0.0.1:{port}/",
      "--tenant 'name=a,header=Authorization: Bearer "
      "s3cret,workload=server,url=http://127.0.0.1:{port}/'");
  const outcome result = shell("\"$launcher\" " + settings + for_programs +
                               "--duration 100ms --format html --env KEY=s3cret -- python3 "
                               "server.py {port} --notes s3cret --fault fail --after 1 --every 2");
  REQUIRE(result.status == 0);
  CHECK_THAT(read("s3cret"), contains("Bearer s3cret"));
  CHECK_THAT(read("r.jsonl.log"), contains("refused (hidden)"));
  CHECK_THAT(result.output + result.errors + read("r.jsonl") + read("r.jsonl.log"),
             !contains("s3cret"));
}

TEST_CASE_METHOD(unmodified, "bodies take turns, and a trace's columns fill them") {
  write("bodies.jsonl", "\xef\xbb\xbf{\"q\": \"{Text}\"}\r\n\r\n{\"n\": {size}}\r\n");
  write("t.csv", "time_ms,text,size\n0,\"say \"\"hi\"\"\",1\n50,b,2\n");
  REQUIRE(run(serving("--request bodies.jsonl --replay t.csv", "--notes notes")).status == 0);
  CHECK_THAT(read("notes"), contains(R"({"q": "say \"hi\""})") && contains(R"({"n": 2})"));
}

TEST_CASE_METHOD(unmodified, "a server that is already running is loaded, and left running") {
  const std::string port = std::to_string(launcher::free_ports(1).front());
  const std::string command =
      "--workload server --overwrite --duration 100ms --url http://127.0.0.1:" + port +
      for_programs;
  CHECK_THAT(run(command).errors, contains("Connection refused"));

  const running_program server{
      {{"/usr/bin/env", "python3", source_file("tests/programs/server.py"), port}, variables}};
  REQUIRE(eventually([&] {
    return launcher::listening_port_of({server.pid()}).has_value() ||
           launcher::listening_port_of(launcher::descendants_of(server.pid()));
  }));
  const outcome result = run(command + "--details");
  CHECK(result.status == 0);
  CHECK_THAT(result.output, contains("cotenant did not start the server") && !contains("Device"));
  CHECK_THAT(run(command + "--cus 1").errors, contains("cannot apply it"));
  CHECK_THAT(run(command + "-- sleep 100").errors, contains("another program already listens"));
  CHECK(launcher::is_running(server.pid()));
}

TEST_CASE_METHOD(python_program, "a row's columns reach a program through the client library") {
  write_program(
      "for _ in cotenant.queries(): print(cotenant.field('Size'), cotenant.field('other'))");
  write("t.csv", "time_ms,size\n0,11\n50,22\n");
  REQUIRE(run(measuring("--replay t.csv --repeats 1")).status == 0);
  CHECK_THAT(read("r.jsonl.log"), contains("11 None\n[worker 0] 22 None"));
}

}  // namespace
}  // namespace cotenant::testing
