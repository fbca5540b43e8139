#include <fmt/format.h>

#include "launcher/planning/launching/launching.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

model::job job_of(int procs, backend_kind backend, const std::string& flags = "") {
  model::job made{.scenario =
                      plan_from(fmt::format("--reuse workers --procs {} {} -- serve", procs, flags))
                          .points[0]
                          .scenario};
  made.scenario.tenants[0].settings.backend = backend;
  for (int rank = 0; rank < procs; ++rank) {
    made.workers.push_back({.rank = rank});
  }
  return made;
}

TEST_CASE("a start is not reused with another share of the CPUs, or another observer") {
  const auto on_host = [](int procs, const std::string& flags) {
    return job_of(procs, backend_kind::host, flags);
  };
  CHECK(launcher::slots_for(on_host(2, "--cpus split"), on_host(2, "--cpus split")));
  CHECK_FALSE(launcher::slots_for(on_host(1, "--cpus split"), on_host(2, "--cpus split")));
  CHECK_FALSE(launcher::slots_for(on_host(2, "--observe on"), on_host(2, "--observe off")));
}

TEST_CASE("workers are parked beside several on a GPU, but not beside a lone one") {
  const auto serves = [](int wanted, int started, backend_kind backend) {
    return launcher::slots_for(job_of(wanted, backend), job_of(started, backend)).has_value();
  };
  CHECK(serves(2, 8, backend_kind::cuda));
  CHECK(serves(1, 1, backend_kind::cuda));
  CHECK(serves(1, 8, backend_kind::host));
  CHECK_FALSE(serves(1, 8, backend_kind::cuda));
  CHECK_FALSE(serves(8, 2, backend_kind::host));
}

}  // namespace
}  // namespace cotenant::testing
