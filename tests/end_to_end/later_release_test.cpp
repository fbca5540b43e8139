// Results as a later release may write them within schema 1.

#include <filesystem>
#include <string>

#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {

namespace {

/// A workspace with old.jsonl, from which a test makes new.jsonl.
struct later_results : workspace {
  later_results() {
    std::filesystem::copy_file(source_file("tests/data/results/schema-1.jsonl"), path("old.jsonl"));
  }

  /// The report of the file as this sed script changes it. Every format has to work.
  [[nodiscard]] json report_after(const std::string& script) const {
    REQUIRE(shell("sed -E " + shell_line({script}) +
                  " old.jsonl >new.jsonl; ! cmp -s old.jsonl new.jsonl")
                .status == 0);
    for (const char* format : {"table", "csv", "markdown", "latex", "html"}) {
      CHECK(run(std::string{"report new.jsonl --format "} + format).status == 0);
    }
    return run_json("report new.jsonl");
  }
};

TEST_CASE_METHOD(later_results, "an unknown setting is kept, shown, and keeps points apart") {
  const json point =
      report_after(R"(s/"procs":4,/&"disk-share":"25%","qps":{"a":[1]},/)").at("points").at(2);
  const json before = run_json("report old.jsonl").at("points").at(2);
  CHECK(point.at("settings").at("disk-share") == "25%");
  CHECK(point.at("settings").at("qps") == parse_json(R"({"a":[1]})"));
  CHECK(point.at("qps") == before.at("qps"));
  CHECK(point.at("findings") == before.at("findings"));
  CHECK_THAT(point.at("warnings").dump(), contains("does not know the setting disk-share"));
  CHECK_THAT(run("report new.jsonl --details").output, contains("disk-share 25%"));
  CHECK_THAT(run("report new.jsonl --format csv").output, contains(",disk-share,setting.qps\n"));
  REQUIRE(shell(R"(sed -Ei '1s/"id":"/&x/' new.jsonl)").status == 0);
  CHECK(run_json("report old.jsonl new.jsonl").at("points").size() == 6);
}

TEST_CASE_METHOD(later_results,
                 "with an unknown workload or value the figures stand, and nothing is derived") {
  const auto [name, value] =
      GENERATE(Catch::Generators::table<std::string, std::string>({{"workload", "all-gather"},
                                                                   {"sharing", "mig"},
                                                                   {"memory", "managed"},
                                                                   {"backend", "sycl"}}));
  const std::string entry = '"' + name + "\":\"" + value + '"';
  // The file is so old that it names no workload.
  const std::string script = name == "workload" ? R"(s/"procs":4,/&)" + entry + ",/"
                                                : "s/\"" + name + R"(":"[a-z]+"/)" + entry + "/g";
  const json point = report_after(script).at("points").at(2);
  CHECK(point.at("settings").at(name) == value);
  CHECK(point.at("settings").at("size") == 16384);
  CHECK(point.at("qps").get<double>() == Approx(7220).epsilon(0.005));
  CHECK(point.at("gb_per_s").is_null());
  CHECK(point.at("findings").empty());
  CHECK_THAT(point.at("warnings").dump(), contains("does not know " + name + ' ' + value));
}

TEST_CASE_METHOD(
    later_results,
    "a point of an unknown role, or a comparison by an unknown metric, is named and left out") {
  const json without_point =
      report_after(R"(/"type":"point","point":1,/s/"role":"main"/"role":"observed"/)");
  CHECK(without_point.at("points").size() == 2);
  CHECK(without_point.at("comparisons").size() == 1);
  CHECK_THAT(run("report new.jsonl").output, contains(R"(the role "observed")"));
  const json without_metric = report_after(R"(s/"metric":[^,]*/"metric":"joules"/)");
  CHECK(without_metric.at("points").size() == 3);
  CHECK_THAT(without_metric.at("runs").at(0).at("left_out").dump(), contains("A comparison names"));
}

TEST_CASE_METHOD(later_results, "a number out of range is still damage") {
  REQUIRE(shell(R"(sed 's/"procs":4,/"procs":-4,/' old.jsonl >new.jsonl)").status == 0);
  CHECK_THAT(run("report new.jsonl").errors, contains("new.jsonl:2: procs:"));
}

}  // namespace

}  // namespace cotenant::testing
