// The real observer and sensor, against the stand-ins for NVIDIA's libraries.

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/stand_in_gpu.hpp"

namespace cotenant::testing {

namespace {

TEST_CASE_METHOD(stand_in_gpu,
                 "an unmodified program's kernels, copies, waits and queues are seen") {
  const json seen = point_of("--procs 2")["tenants"][0]["observed"];
  CHECK(seen["kernels_per_query"].get<double>() == Approx(8));
  CHECK(seen["launches_per_query"].get<double>() == Approx(4));
  CHECK(seen["waits_per_query"].get<double>() == Approx(2));
  CHECK(seen["copied_bytes_by_kind"]["pinned_up"].get<double>() == Approx(1000));
  CHECK(seen["copied_bytes_by_kind"]["pageable_up"].get<double>() == Approx(24));
  CHECK(seen["streams"] == json::parse(R"([{"id": 7, "priority": null, "queues": [1]},
      {"id": 8, "priority": -2, "queues": [0]}, {"id": 9, "priority": null, "queues": [1]}])"));
  CHECK_THAT(seen["top_kernels"].dump(), contains("scale(float*, int)"));
  CHECK_THAT(run("report r.jsonl --details").output, contains("queue 1 has streams 7, 9"));
  CHECK(starts() == 2);
}

TEST_CASE_METHOD(stand_in_gpu, "tracing begins only after a start's last counted window") {
  write_gpu_program(
      "cuda.stand_in_open()\nwith open('traced', 'a') as log:\n"
      "    for _ in cotenant.queries(): query(); log.write(str(cuda.stand_in_is_tracing()))");
  const json report = run_json(on_gpu("--rate 100,200"));
  CHECK(report["points"][0]["tenants"][0]["observed"]["kernels_per_query"].get<double>() ==
        Approx(8));
  CHECK(report["points"][1]["tenants"][0]["observed"]["kernels_per_query"].get<double>() ==
        Approx(8));
  CHECK(starts() == 1);
  CHECK(read("traced").starts_with('0'));
  CHECK(read("traced").ends_with('1'));
  CHECK(std::ranges::is_sorted(read("traced")));
}

TEST_CASE_METHOD(stand_in_gpu, "the observer follows a program's children") {
  write_gpu_program(
      "if sys.argv[1:]:\n"
      "    cuda.stand_in_open()\n"
      "    for line in sys.stdin: query(); print(flush=True)\n"
      "    sys.exit()\n"
      "child = subprocess.Popen([sys.executable, 'p.py', 'engine'], stdin=-1, stdout=-1, "
      "bufsize=0)\n"
      "for _ in cotenant.queries(): child.stdin.write(b'\\n'); child.stdout.readline()");
  const json point = point_of("--cus 1");
  CHECK(point["tenants"][0]["observed"]["kernels_per_query"].get<double>() == Approx(8));
  CHECK(point["trials"][0]["workers"][0]["cus"]["observed"] == 1);
  CHECK(point["trials"][0]["workers"][0]["device_memory_bytes"] == 500 << 20);
}

TEST_CASE_METHOD(stand_in_gpu,
                 "where the observer cannot attach, the figures stand and the report says why") {
  const auto [variable, value, reason] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string>(
          {{"STAND_IN_FAULT", "profiler", "another profiler"},
           {"STAND_IN_FAULT", "drops", "lost some of its records"},
           {"STAND_IN_FAULT", "crash", "the observed window failed"},
           {"CUDA_INJECTION64_PATH", "nsight.so", "already names another tool"}}));
  variables[variable] = value;
  write_gpu_program(variable == "STAND_IN_FAULT" ? plain_loop
                                                 : "for _ in cotenant.queries(): pass");
  const json point = point_of("");
  CHECK(point["qps"] > 0);
  CHECK(point["tenants"][0]["observed"].is_null());
  CHECK_THAT(point["warnings"].dump(), contains(reason));
}

TEST_CASE_METHOD(
    stand_in_gpu,
    "a process that ends or is replaced is neither waited for nor taken to have run nothing") {
  write_gpu_program(
      "if sys.argv[1:]: cuda.stand_in_open(); query(); os._exit(0)\n"
      "for _ in cotenant.queries(): subprocess.run([sys.executable, 'p.py', 'once'])");
  CHECK_THAT(point_of("")["tenants"][0]["unobserved_reason"].dump(),
             contains("ended abruptly during the window"));

  write_gpu_program(
      "cuda.stand_in_open()\nif not sys.argv[1:]: os.execvp('sh', ['sh', '-c', 'python3 p.py "
      "again; true'])\n"
      "for _ in cotenant.queries(): query()");
  CHECK(point_of("--overwrite --cus 1")["tenants"][0]["observed"]["kernels_per_query"]
            .get<double>() == Approx(8));
}

TEST_CASE_METHOD(stand_in_gpu, "beside a tenant that cannot be recorded, no times are claimed") {
  const json tenants =
      point_of("--tenant name=a --tenant name=b,env=STAND_IN_FAULT=profiler")["tenants"];
  CHECK(tenants[0]["observed"].is_null());
  CHECK_THAT(tenants[0]["unobserved_reason"].dump(), contains("those of b"));
}

TEST_CASE_METHOD(stand_in_gpu, "a program that tracing makes fail at its exit keeps its figures") {
  write_gpu_program(std::string{plain_loop} + "\nsys.exit(3)");
  const outcome result = run(on_gpu(""));
  CHECK(result.status == 0);
  CHECK_THAT(result.errors, contains("after the observed window") && contains("status 3"));
  CHECK(run(on_gpu("--observe off --overwrite")).status == 1);
}

TEST_CASE_METHOD(stand_in_gpu, "a program that never uses the GPU is given no cause on it") {
  write_sleeper("0.001");
  const json point = point_of("--procs 2");
  CHECK(point["tenants"][0]["observed"]["used_cuda"] == false);
  CHECK(point["trials"][0]["conditions"][0]["foreign_processes"] ==
        (launcher::pids_are_the_hosts() ? json(0) : json()));
  CHECK_THAT(point["findings"].dump(), !contains("context-switching"));
}

TEST_CASE_METHOD(stand_in_gpu, "with observe off nothing is injected, unless there is a mask") {
  write_gpu_program(std::string{plain_loop} +
                    "\nopen('injected', 'w').write(os.environ.get('CUDA_INJECTION64_PATH', 'no'))");
  CHECK(point_of("--observe off")["tenants"][0]["observed"].is_null());
  CHECK(read("injected") == "no");
  CHECK(
      point_of("--observe off --cus 1 --overwrite")["trials"][0]["workers"][0]["cus"]["observed"] ==
      1);
  CHECK_THAT(run(on_gpu("--observe off --trace t.json --overwrite")).errors,
             contains("observe is off"));
}

TEST_CASE_METHOD(stand_in_gpu, "a program that is not placed as asked fails its trial") {
  const auto [fault, body, message] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string>(
          {{"leaks", plain_loop, "its CU mask did not hold: a kernel ran on 8"},
           {"profiler", plain_loop, "cannot be kept to its CU mask: another profiler"},
           {"captured", plain_loop, "became a client of an MPS daemon"},
           {"",
            "cuda.stand_in_open(); cuda.stand_in_create_context()\nfor _ in cotenant.queries(): "
            "query()",
            "a CUDA context of its own"},
           {"", "for _ in cotenant.queries(): pass", "has no CU mask"}}));
  variables["STAND_IN_FAULT"] = fault;
  write_gpu_program(body);
  const outcome result = run(on_gpu("--cus 1"));
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, contains(message));
}

TEST_CASE_METHOD(stand_in_gpu, "kernels that run outside the mask are counted") {
  CHECK_THAT(point_of("--cus 1")["warnings"].dump(), !contains("within the mask"));
  variables["STAND_IN_FAULT"] = "escapes";
  CHECK_THAT(point_of("--cus 1 --overwrite")["warnings"].dump(),
             contains("did not all stay within the mask"));
}

TEST_CASE_METHOD(stand_in_gpu, "a trace has all tenants' kernels by name, on the window's clock") {
  REQUIRE(run(on_gpu("--tenant name=a --tenant name=b --trace t.json")).status == 0);
  std::set<std::pair<int, std::string>> kernels;
  const json trace = parse_json(read("t.json"));
  for (const json& event : trace["traceEvents"]) {
    if (event["ph"] == "X") {
      kernels.emplace(event["pid"], event["name"]);
      CHECK(event["ts"] < 1e6);
    }
  }
  CHECK(kernels.contains({1, "node"}));
  CHECK(kernels.contains({2, "scale(float*, int)"}));
}

TEST_CASE_METHOD(stand_in_gpu, "a resumed run observes the points that lack it") {
  const bool failed_before = GENERATE(false, true);
  variables["STAND_IN_FAULT"] = failed_before ? "profiler" : "";
  REQUIRE(run(on_gpu("")).status == 0);
  REQUIRE(
      shell(failed_before ? "grep -q profiler r.jsonl" : "sed -i /observation/d r.jsonl").status ==
      0);
  variables.erase("STAND_IN_FAULT");
  CHECK(point_of("--resume")["tenants"][0]["observed"]["kernels_per_query"].get<double>() ==
        Approx(8));
  CHECK(starts() == 2);
}

TEST_CASE_METHOD(stand_in_gpu, "the device is watched from outside") {
  variables["STAND_IN_FAULT"] = "desktop";
  const json point = point_of("--procs 2 --duration 1500ms");
  const json& activity = point["device_activity"][0];
  CHECK(activity["sm_active"] == 0.02);
  CHECK(activity["tensor_active"] == 0.05);
  CHECK(activity["dram_active"] == 0.10);
  CHECK(activity["link_gb_per_s"].get<double>() == Approx(41 * 1.048576e-3));
  CHECK(activity["watts"].get<double>() == Approx(200).epsilon(0.2));
  CHECK(point["joules_per_query"].get<double>() ==
        Approx(activity["watts"].get<double>() / point["qps"].get<double>()));
  CHECK(point["device_memory_bytes"] == 1000 << 20);
  CHECK(point["trials"][0]["conditions"][0]["foreign_processes"] == 1);
  CHECK(point["trials"][0]["conditions"][0]["throttle_reasons"] == json{"power cap"});

  variables["STAND_IN_FAULT"] = "ampere";
  CHECK(point_of("--overwrite --duration 1500ms")["device_activity"][0]["sm_active"].is_null());
}

TEST_CASE_METHOD(stand_in_gpu,
                 "workers that fail while they load ahead cost no other point its trial") {
  write_gpu_program("if cotenant.rank() == 1: sys.exit(4)\n" + std::string{plain_loop});
  const json report = run(on_gpu("--procs 1,2 --reuse workers --format json --seed " +
                                 std::to_string(GENERATE(1, 2, 3))))
                          .printed();
  CHECK(report["points"][0]["status"] == "ok");
  CHECK_THAT(report["points"][1]["reason"].dump(), contains("status 4"));
  CHECK(processes().empty());
}

/// A program that adds a line to `met`: the other processes on the device during its queries, and
/// the starts so far.
constexpr const char* noting_company =
    "cuda.stand_in_open()\n"
    "def others(): return sum(os.path.exists('/proc/' + pid) for pid in "
    "open('contexts').read().split()) - 1\n"
    "seen = set()\n"
    "for _ in cotenant.queries(): query(); seen.add((others(), os.path.getsize('starts')))\n"
    "open('met', 'a').write(f'{sorted(seen)}\\n')";

TEST_CASE_METHOD(
    stand_in_gpu,
    "with reuse workers the next start loads ahead, and never meets a lone worker on the device") {
  write_gpu_program(noting_company);
  const json report =
      run_json(on_gpu("--procs 1,2,3 --reuse workers --seed " + std::to_string(GENERATE(1, 2, 3))));
  for (const json& point : report["points"]) {
    CHECK(point["tenants"][0]["observed"]["kernels_per_query"].get<double>() == Approx(8));
  }
  // All four have started before the first window: one that is alone, and three that are together.
  auto met = split(trimmed(read("met")), '\n');
  std::ranges::sort(met);
  CHECK(met == std::vector<std::string>{"[(0, 4)]", "[(2, 4)]", "[(2, 4)]", "[(2, 4)]"});
  CHECK(processes().empty());
}

TEST_CASE_METHOD(
    stand_in_gpu,
    "with reuse workers a point's repeats load three at a time, and take turns on the device") {
  write_gpu_program(noting_company);
  CHECK(point_of("--repeats 4 --reuse workers")["trials"].size() == 4);
  CHECK(read("met") == "[(0, 3)]\n[(0, 3)]\n[(0, 3)]\n[(0, 4)]\n");
  CHECK(processes().empty());
}

TEST_CASE_METHOD(stand_in_gpu,
                 "a program that cannot run twice at once is not loaded ahead again") {
  write_gpu_program(
      "import fcntl\nlock = open('lock', 'w')\nfcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)\n" +
      std::string{plain_loop});
  const json point = point_of("--repeats 3 --reuse workers");
  CHECK(point["status"] == "ok");
  CHECK(point["trials"].size() == 3);
  CHECK(starts() <= 6);
  CHECK(processes().empty());
}

TEST_CASE_METHOD(stand_in_gpu, "a repeat that was spoilt while it was held starts again") {
  write_gpu_program(
      "open('scratch', 'w').close()\ncuda.stand_in_open()\nos.remove('scratch')\nfor _ in "
      "cotenant.queries(): query()");
  const json point = point_of("--repeats 3 --reuse workers");
  CHECK(point["status"] == "ok");
  CHECK(point["trials"].size() == 3);
  CHECK(processes().empty());
}

}  // namespace

}  // namespace cotenant::testing
