// Whole trials whose workers share a process, where ThreadSanitizer can see all of them at once.

#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(workspace, "threads share the segment and the host's queues without a race") {
  const std::string flags =
      GENERATE("--hw-queues 2 --wait block", "--stream-kind default --inflight 2",
               "--order by-engine --submit graph", "--null-stream-op copy --rate 300",
               "--submit ring --memory mapped --inflight 2 --hw-queues 3");
  const json point =
      run_json("--procs 3 --sharing threads --repeats 1 " + flags + quick)["points"][0];
  CHECK(point["trials"][0]["verified"] == true);
  CHECK(point["trials"][0]["workers"].size() == 3);
}

}  // namespace
}  // namespace cotenant::testing
