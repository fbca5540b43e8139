// From profiles to running servers, on the host.

#include <csignal>

#include <unistd.h>

#include "tests/support/fleets.hpp"
#include "tests/support/unmodified.hpp"

namespace cotenant::testing {
namespace {

/// Its server sleeps for 2 ms, or for 400 ms while another replica runs if the file `clash` exists.
struct host_fleet : unmodified {
  host_fleet() {
    write("serve.py", R"(import glob, os, sys, time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
open(f"pid-{os.getpid()}", "w")
def clashes():
    return os.path.exists("clash") and sum(os.path.exists("/proc/" + each[4:]) for each in glob.glob("pid-*")) > 1
class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    def do_GET(self):
        time.sleep(0.4 if clashes() else 0.002)
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()
    def log_message(self, *_): pass
ThreadingHTTPServer.request_queue_size = 1024
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
)");
    REQUIRE(run("profile --results p --backend host --warmup 0 --duration 300ms --workload server "
                "--url http://127.0.0.1:{port}/ -- python3 serve.py {port}")
                .status == 0);
    write_fleet("");
  }

  void write_fleet(const std::string& more) const {
    const std::string needs = "rate = 30\nslo = 'latency:p50=300ms'\n";
    write("fleet.toml", "repeats = 1\nwarmup = 0\n[[gpu]]\nname = 'host'\n" +
                            with_fleet::member("a", "p", needs) +
                            with_fleet::member("b", "p", needs + more));
  }

  [[nodiscard]] std::ptrdiff_t starts() const {
    return std::ranges::count_if(launcher::entries_of(path()), [](const auto& each) {
      return each.filename().string().starts_with("pid-");
    });
  }
};

TEST_CASE_METHOD(host_fleet, "a verified placement is exported, serves, and stops") {
  const json report = run_json("place fleet.toml --verify --results r.jsonl");
  const json& gpu = report["placement"]["gpus"].at(0);
  CHECK(
      (report["placement"]["gpu_count"] == 1 && gpu["verified"] == true && gpu["kind"] == "host"));
  CHECK(report["points"][gpu["point"].get<std::size_t>()]["predicted"] == false);
  CHECK(report["points"][gpu["predicted_point"].get<std::size_t>()]["predicted"] == true);

  const int port = 20'000 + (getpid() % 10'000);
  REQUIRE(run(fmt::format("export r.jsonl --to shell --dir d --port {}", port)).status == 0);
  const running_program script{{{path("d/run.sh")}, variables}};
  for (const int own : {port, port + 1}) {
    CHECK(tenant_of(fmt::format(
              "--backend host --workload server --url http://127.0.0.1:{} --no-save --no-probe "
              "--warmup 0 --duration 200ms --repeats 1 --timeout 30s",
              own))["qps"] > 0);
  }
  kill(script.pid(), SIGINT);
  CHECK(script.finish().status == 0);
  CHECK(processes().empty());
}

TEST_CASE_METHOD(host_fleet, "a measured miss is placed again, and resuming repeats nothing") {
  write("clash", "");
  const json report = run_json("place fleet.toml --verify --results r.jsonl");
  CHECK((report["placement"]["gpu_count"] == 2 && report["placement"]["corrections"] >= 1));
  for (const json& gpu : report["placement"]["gpus"]) {
    CHECK(gpu["verified"] == true);
  }
  CHECK(report["points"].size() == 4);
  const std::ptrdiff_t before = starts();
  CHECK(run_json("place fleet.toml --verify --results r.jsonl --resume")["placement"] ==
        report["placement"]);
  CHECK(starts() == before);
  CHECK(run_json("place fleet.toml --from r.jsonl")["placement"]["corrections"] ==
        report["placement"]["corrections"]);
  write_fleet("alone = true");
  CHECK_THAT(run("place fleet.toml --verify --results r.jsonl --resume").errors,
             contains("cannot resume"));
}

TEST_CASE_METHOD(host_fleet, "parts measure a GPU each, and --from learns of their misses") {
  write_fleet("alone = true");
  CHECK_THAT(run("place fleet.toml --verify --part 1/2 --results 1.jsonl").output,
             contains("Measured: GPU 1. Only predicted: GPU 2."));
  REQUIRE(run("place fleet.toml --verify --part 2/2 --results 2.jsonl").status == 0);
  CHECK_THAT(run("report 2.jsonl 1.jsonl").output,
             contains("Every GPU's mix was measured, and every target is met."));
  CHECK(run("export 1.jsonl 2.jsonl --to shell --dir d").status == 0);

  write_fleet("");
  write("clash", "");
  const outcome missed = run("place fleet.toml --verify --part 1/1 --results 3.jsonl");
  CHECK(missed.status == 3);
  CHECK_THAT(missed.output, contains("Do not deploy") && !contains("every target is met"));
  CHECK(run("export 3.jsonl --to shell --dir e").status == 2);
  const json corrected = run_json("place fleet.toml --from 3.jsonl")["placement"];
  CHECK((corrected["gpu_count"] == 2 && corrected["moved_replicas"] == 1));
}

TEST_CASE_METHOD(host_fleet, "a program that fails is not taken for verified") {
  write("serve.py", "raise SystemExit(9)\n");
  const outcome result = run("place fleet.toml --verify --results r.jsonl");
  CHECK(result.status == 1);
  CHECK_THAT(result.output,
             contains("The measurement of GPU 1 failed") && !contains("target is met"));
  CHECK(run("export r.jsonl --to shell --dir d").status == 2);
}

TEST_CASE_METHOD(host_fleet, "what tune chose is exported with its replicas") {
  REQUIRE(run("tune --for kubernetes --results t.jsonl --profile p --goal fewest --rate 30 --slo "
              "latency:p50=300ms "
              "--repeats 1 --warmup 0 --budget 30s --no-probe")
              .status == 0);
  REQUIRE(run("export t.jsonl --to compose --dir d").status == 0);
  CHECK_THAT(read("d/compose.yaml"),
             contains(R"(["python3","serve.py","8000"])") && !contains("8001"));
  CHECK_THAT(run("tune --for hami --sharing mps --profile p").errors,
             contains("hami cannot express MPS"));
}

}  // namespace
}  // namespace cotenant::testing
