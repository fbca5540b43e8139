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

}  // namespace
}  // namespace cotenant::testing
