// The observer inside programs that know nothing of cotenant.

#include "tests/support/catch.hpp"
#include "tests/support/stand_in_gpu.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(stand_in_gpu,
                 "a job's kernels and mask are reported by processes that have exited") {
  write_gpu_program("cuda.stand_in_open()\nfor _ in range(5): query()");
  const json point = point_of("--workload job --cus 1 --duration 1ms");
  CHECK(point["tenants"][0]["observed"]["kernels_per_query"].get<double>() == Approx(40));
  CHECK(point["trials"][0]["workers"][0]["cus"]["observed"] == 1);
  CHECK(point["trials"][0]["workers"][0]["mps_client"] == false);
}

TEST_CASE_METHOD(stand_in_gpu, "MPS and masks are reported only if they reached a container") {
  variables["PATH"] = source_file("tests/faulty").string() + ':' + variables["PATH"];
  variables["MPS_JOURNAL"] = path("journal");
  write_gpu_program(
      "cuda.stand_in_open()\nwhile True: query(); print('step', flush=True); time.sleep(0.01)");
  const auto in_container = [&](const std::string& flags) {
    return run(
        "--backend cuda --workload background --score step --repeats 1 --warmup 0 --duration 1s "
        "--no-probe --no-save --format json " +
        flags + " -- env -u CUDA_INJECTION64_PATH -u CUDA_MPS_PIPE_DIRECTORY python3 p.py");
  };
  for (const std::string flags : {"--sharing mps", "--sharing mps --observe off"}) {
    const outcome unreached = in_container(flags);
    CHECK(unreached.status == 1);
    CHECK_THAT(unreached.errors, contains("is not an MPS client") && contains("A container needs"));
  }
  CHECK_THAT(in_container("--cus 1").errors, contains("has no CU mask"));

  // A process that the launcher did not start stands for a client in a container.
  write_gpu_program(
      "import os\nopen(os.environ['CUDA_MPS_PIPE_DIRECTORY'] + '/client-' + "
      "open('client').read(), 'w')\n"
      "while True: print('step', flush=True); time.sleep(0.01)");
  const running_program client{{{"/bin/sleep", "100"}, variables}};
  write("client", std::to_string(client.pid()));
  CHECK(point_of("--workload background --score step --sharing mps --observe off --duration 1s")
            ["trials"][0]["workers"][0]["mps_client"] == true);
}

TEST_CASE_METHOD(stand_in_gpu, "a job's device memory is seen while it runs") {
  write_gpu_program("cuda.stand_in_open()\ntime.sleep(1.5)");
  CHECK(point_of("--workload job --observe off --duration 1ms")["device_memory_bytes"] ==
        500 << 20);
}

TEST_CASE_METHOD(stand_in_gpu,
                 "a program that needs the primary context is told why a mask fails") {
  write_gpu_program(
      "cuda.stand_in_open()\nraise RuntimeError('Numba cannot operate on non-primary CUDA context "
      "5f')");
  CHECK_THAT(run(on_gpu("--workload job --cus 1 --duration 1ms")).errors,
             contains("use --mps-percent instead"));
}

TEST_CASE_METHOD(stand_in_gpu, "a CUPTI whose records may have another layout is not read") {
  variables["STAND_IN_FAULT"] = "later-cupti";
  write_gpu_program("cuda.stand_in_open()\nquery()");
  const json tenant = point_of("--workload job --duration 1ms")["tenants"][0];
  CHECK(tenant["observed"].is_null());
  CHECK_THAT(tenant["unobserved_reason"].dump(), contains("not that of CUDA 12 or 13"));
}

TEST_CASE_METHOD(stand_in_gpu, "without a score, a background program's progress is its launches") {
  // Four launches each 10 ms, on a schedule that it catches up with.
  write_gpu_program(
      "cuda.stand_in_open()\ndue = time.monotonic()\n"
      "while True: query(); due += 0.01; time.sleep(max(due - time.monotonic(), 0))");
  const json point = point_of("--workload background --observe off --duration 2s");
  CHECK(point["qps"].get<double>() == Approx(400).epsilon(0.25));
  CHECK(point["latency_ms"]["samples"] == 0);
}

TEST_CASE_METHOD(stand_in_gpu,
                 "without the launcher, the observer applies a mask if there is one") {
  write("alone.py",
        std::string{opening} + "cuda.stand_in_open()\nquery()\nprint(cuda.stand_in_units())");
  const std::string injected = "CUDA_INJECTION64_PATH=bin/lib/libcotenant-observer.so ";
  const outcome masked = shell(injected + "COTENANT_OBSERVER_MASK=0 python3 alone.py");
  CHECK(masked.output == "1\n");
  CHECK(masked.errors.empty());
  const outcome whole = shell(injected + "python3 alone.py");
  CHECK((whole.output == "8\n" && whole.errors.empty()));
  CHECK_THAT(shell(injected + "COTENANT_OBSERVER_MASK=x python3 alone.py").errors,
             contains("mask does not hold"));
}

TEST_CASE_METHOD(stand_in_gpu,
                 "a profile holds whole queries, and its prediction has their kernels") {
  write_gpu_program(
      "cuda.stand_in_open()\nfor _ in cotenant.queries(): query(); time.sleep(0.005)");
  const json alone = run("profile --backend cuda --results p.profile --format json --warmup 0 "
                         "--duration 300ms -- python3 p.py")
                         .printed()["points"][0];
  const json predicted = run_json("predict --profile p.profile")["points"][0];
  CHECK(predicted["qps"].get<double>() == Approx(alone["qps"]).epsilon(0.1));
  CHECK(predicted["tenants"][0]["observed"]["kernels_per_query"].get<double>() ==
        Approx(8).epsilon(0.1));
  CHECK(predicted["device_activity"][0]["dram_active"].get<double>() ==
        Approx(alone["device_activity"][0]["dram_active"]).epsilon(0.1));

  const auto tenants_with_counters = [&] {
    CHECK(run("--repeats 1 --warmup 0 --duration 150ms --no-probe --overwrite --results r.jsonl "
              "--tenant "
              "name=a,profile=p.profile --tenant name=b,profile=p.profile,env=SIZE=2")
              .status == 0);
    return shell(R"(grep '"type":"counters"' r.jsonl | grep -o '"tenant":[0-9]')").output;
  };
  // The second tenant is not the program that was profiled, and after an edit nor is the first.
  CHECK(tenants_with_counters() == "\"tenant\":0\n");
  write_gpu_program(plain_loop);
  CHECK(tenants_with_counters().empty());
}

TEST_CASE_METHOD(stand_in_gpu, "a search observes its start without loading it again") {
  const json printed =
      run_json("tune --goal fewest --rate 400 --slo-p99 1s " + on_gpu("--duration 1500ms"));
  CHECK(printed["tunings"][0]["deployment"][0]["replicas"] == 1);
  CHECK_THAT(read("r.jsonl"), contains(R"({"type":"observation","point":0,)"));
  CHECK(starts() == 2);
}

}  // namespace
}  // namespace cotenant::testing
