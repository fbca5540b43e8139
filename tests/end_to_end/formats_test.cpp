// Every format, with a title and names that would be markup, formulas or commands.

#include "model/support/text.hpp"
#include "tests/support/awkward_results.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(awkward_results, "names stay text in a terminal, in Markdown and in CSV") {
  CHECK_THAT(as("table"), contains("<script>") && !contains("\x1b"));
  CHECK_THAT(
      as("markdown"),
      contains(
          R"(# &lt;script&gt;alert(1)&lt;/script&gt; \\input{x} \$100% \_a\_ \[b\](c) \| 日本)"));
  const auto rows = split(trimmed(as("csv")), '\n');
  REQUIRE(rows.size() == 5);
  CHECK(rows[0].starts_with("point,case,tenant,procs,"));
  CHECK(rows[1].starts_with(R"(0,"'=1+1, ""`touch ran`"" <b>&",main,1,)"));
  CHECK(rows[2].starts_with("1,\"'@x"));
}

TEST_CASE_METHOD(awkward_results,
                 "without gnuplot the page has its tables and says how to get the figures") {
  variables["PATH"] = "/nowhere";
  CHECK_THAT(as("html"), contains("<table>") && contains("needs gnuplot") &&
                             contains("&lt;script&gt;") && !contains("<script") &&
                             !contains("<b>"));
  CHECK(run("report r.jsonl --figures f").status == 2);
}

TEST_CASE_METHOD(awkward_results, "a closed pipe ends a report quietly") {
  const outcome result = shell(R"(exec 3> >(true); wait $!; "$launcher" report r.jsonl >&3)");
  CHECK(result.status == 141);
  CHECK(result.errors.empty());
}

}  // namespace
}  // namespace cotenant::testing
