#include "analysis/profiles/behaviour.hpp"
#include "launcher/storage/journal.hpp"
#include "launcher/storage/results_reader.hpp"
#include "tests/prediction/measured_mixes.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE("a profile can be resumed after its run with pauses was added to the plan") {
  results stored = launcher::read_results(profile_of("kmeans")).contents;
  REQUIRE(stored.points.back().case_name == "with pauses");
  results planned = stored;
  planned.points.pop_back();
  CHECK_FALSE(launcher::obstacle_to_resuming(stored, planned));

  stored.points.back() = launcher::read_results(profile_of("ensemble")).contents.points.back();
  CHECK(launcher::obstacle_to_resuming(stored, planned));
}

TEST_CASE("kernels keep their time in the fit of a program whose host only just keeps up") {
  analysis::profile program =
      analysis::profile_in(launcher::read_results(profile_of("kmeans")).contents);
  program.runs.resize(1);
  analysis::profiled_run& run = program.runs.front();
  run.latency = {};
  run.qps = GENERATE(100.0, 100.05, 100.1, 100.15, 100.2);
  run.queries = {{.length_ns = 10'000'000}};
  for (std::int64_t call_ns = 0; call_ns < 9'900'000; call_ns += 100'000) {
    run.queries.front().operations.push_back(
        {.start_ns = call_ns + 5000, .end_ns = call_ns + 103'600, .issued_ns = call_ns});
  }
  const analysis::behaviour fitted = analysis::behaviour_alone(program, run.given);
  // The fit cannot tell a kernel from the 1.4% of its period that it waits for the host.
  CHECK(fitted.typical().steps.steps.front().run_ns == Approx(98'600).epsilon(0.015));
}

}  // namespace
}  // namespace cotenant::testing
