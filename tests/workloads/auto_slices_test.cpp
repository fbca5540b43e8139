#include "workloads/sliced/spec/auto_slices.hpp"

#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

workloads::slicing chosen_for(const std::string& assignments, double launch_us = 2.6) {
  const device_probe ceilings{.h2d_gb_per_s = 50,
                              .d2h_gb_per_s = 50,
                              .pipeline_gb_per_s = 70,
                              .memory_gb_per_s = 3000,
                              .multiply_adds_per_s = 3e13,
                              .dependent_step_ns = 2.5,
                              .launch_us = launch_us};
  return workloads::best_slicing(pipeline_of(settings_from("slices=auto " + assignments)),
                                 gpu_like_h100(), ceilings)
      .value_or(workloads::slicing{.count = 0});
}

TEST_CASE("automatic slices grow with the query, and shrink with the cost of a call") {
  CHECK(chosen_for("size=16Ki order=by-engine").count == 1);
  CHECK(chosen_for("size=1Mi order=by-engine").count == 3);
  const workloads::slicing large = chosen_for("size=64Mi order=by-engine");
  CHECK((large.count >= 10 && large.count <= 16 && large.taper < 100));
  CHECK(chosen_for("size=64Mi order=by-engine", 100).count < large.count / 2);
}

TEST_CASE("where arithmetic outlasts the link, the first slice is not made the longest") {
  const workloads::slicing cut = chosen_for("size=64Mi order=by-engine intensity=20000");
  CHECK((cut.count > 4 && cut.taper == 100));
}

TEST_CASE("a query that slices cannot overlap stays whole") {
  const std::string rest = GENERATE("streams=1", "stream-kind=default", "inflight=2", "procs=2",
                                    "memory=mapped", "memory=resident");
  CHECK(chosen_for("size=64Mi " + rest).count == 1);
}

TEST_CASE("automatic slices keep to what the other settings allow") {
  CHECK(chosen_for("size=32Mi workload=matmul matrix=4096").count <= 2);
  CHECK(chosen_for("size=16Ki null-stream-op=copy").count == 2);
  CHECK_FALSE(
      workloads::best_slicing(pipeline_of(settings_from("slices=auto")), gpu_like_h100(), {}));
}

}  // namespace
}  // namespace cotenant::testing
