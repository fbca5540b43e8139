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

TEST_CASE_METHOD(stand_in_gpu, "without a score, a background program's progress is its launches") {
  // Four launches each 10 ms, on a schedule that it catches up with.
  write_gpu_program(
      "cuda.stand_in_open()\ndue = time.monotonic()\n"
      "while True: query(); due += 0.01; time.sleep(max(due - time.monotonic(), 0))");
  const json point = point_of("--workload background --observe off --duration 2s");
  CHECK(point["qps"].get<double>() == Approx(400).epsilon(0.25));
  CHECK(point["latency_ms"]["samples"] == 0);
}

}  // namespace
}  // namespace cotenant::testing
