#include "tests/support/awkward_results.hpp"

namespace cotenant::testing {

namespace {

TEST_CASE_METHOD(awkward_results, "figures are drawn, and run no command") {
  REQUIRE(run("report r.jsonl --out page.html --figures f").errors.empty());
  CHECK_THAT(read("page.html"), contains("<svg") && contains("`touch ran`") &&
                                    !contains("<script") && !contains("<b>") &&
                                    contains("launcher study s.toml"));
  for (const std::string name : {"qps", "p99", "latency", "shares"}) {
    CHECK(read("f/" + name + ".pdf").starts_with("%PDF"));
    CHECK_THAT(read("f/" + name + ".svg"), contains("</svg>"));
    CHECK(read("f/" + name + ".csv").starts_with("series,x,"));
  }
  CHECK_FALSE(std::filesystem::exists(path("ran")));
  CHECK(run("report r.jsonl --figures f").status == 2);
}

}  // namespace

}  // namespace cotenant::testing
