#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(workspace,
                 "a locale with decimal commas changes nothing that is read or written") {
  REQUIRE(shell("mkdir locales && localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8").status == 0);
  const environment plain = variables;
  variables["LOCPATH"] = path("locales");
  variables["LC_ALL"] = "de_DE.UTF-8";
  REQUIRE(shell("/usr/bin/printf %.1f 1").output == "1,0");

  write("s.toml", "duration = '0.025s'\nrate = 1500.5\nprocs = [1, 2]\n");
  const json measured =
      run_json("study s.toml --size 1.5Ki --backend host --warmup 0 --no-probe --results r.jsonl");
  CHECK(measured["points"][0]["settings"]["duration"] == "25ms");
  CHECK(measured["points"][0]["settings"]["rate"] == 1500.5);
  CHECK(measured["points"][0]["settings"]["size"] == 1536);

  const std::string every_format =
      "for format in table json csv markdown latex html; do \"$launcher\" report r.jsonl --format "
      "$format || exit; done";
  const outcome with_commas = shell(every_format);
  variables = plain;
  CHECK(with_commas.status == 0);
  CHECK(with_commas.output == shell(every_format).output);
}

}  // namespace
}  // namespace cotenant::testing
