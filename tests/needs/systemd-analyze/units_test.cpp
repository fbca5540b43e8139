#include "tests/support/fleets.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(with_fleet, "systemd accepts the units without a remark") {
  place_awkward_fleet("", GENERATE("sharing = 'mps'\n", "sharing = 'processes'\n"));
  REQUIRE(run("export r.jsonl --to systemd --dir d").status == 0);
  const outcome checked = shell("systemd-analyze verify --recursive-errors=no d/cotenant*");
  CHECK(checked.status == 0);
  CHECK_THAT(checked.errors, !contains("cotenant-gpu") && !contains("cotenant.target"));

  // Its own account of the command, in which it leaves $$ for later.
  const outcome read_back =
      shell("SYSTEMD_LOG_LEVEL=debug systemd-analyze verify d/cotenant-gpu1-n*");
  CHECK_THAT(read_back.output,
             contains(R"(./serve 8000 "key=\${API_KEY}" "a b" "\$\$HOME")") &&
                 contains(R"( 100% %n )") && contains(R"(";" # "" no "two\nlines")") &&
                 contains("GREETING=$x %y 'z'") && contains("/etc/cotenant/API_KEY.env"));
}

}  // namespace
}  // namespace cotenant::testing
