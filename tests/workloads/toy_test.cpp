// A workload that joined with one folder and one line is a workload everywhere.

#include <string>

#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {

namespace {

constexpr const char* toy =
    " --workload toy --backend host --wait block --duration 30ms --warmup 0 --repeats 2 --quiet ";

struct with_toy : workspace {
  with_toy() { use_toy_launcher(); }
};

TEST_CASE_METHOD(with_toy, "a new workload is measured, saved and reported with its own setting") {
  const json printed = run_json(std::string{"--words 1000,4000 --procs 2 --results r.jsonl"} + toy);
  const json& point = printed.at("points").at(1);
  CHECK(point.at("settings").at("workload") == "toy");
  CHECK(point.at("settings").at("words") == 4000);
  CHECK(point.at("settings").at("size").is_null());
  CHECK(point.at("gb_per_s").get<double>() == Approx(point.at("qps").get<double>() * 16'000 / 1e9));
  CHECK(run_json("report r.jsonl") == printed);
  // Its setting changes the work, so neither point is called the best.
  CHECK_THAT(run("report r.jsonl --details").output,
             contains("\nwords ") && !contains("The highest here"));
  CHECK(split(run("report r.jsonl --format csv").output, '\n').at(0).ends_with(",words"));
}

TEST_CASE_METHOD(with_toy,
                 "a figure that is declared once is in every output, a metric and a target") {
  const json printed = run_json(
      std::string{"compare --by words --words 1000,4000 --metric words_per_s --results r.jsonl"} +
      toy);
  std::vector<double> values;
  for (const json& point : printed.at("points")) {
    const json& tenant = point.at("tenants").at(0);
    values.push_back(tenant.at("words_per_s"));
    CHECK(values.back() ==
          Approx(tenant.at("qps").get<double>() * tenant.at("settings").at("words").get<double>()));
    CHECK(tenant.at("words_per_s_ci95").at(1) >= values.back());
  }
  CHECK(printed.at("comparisons").at(0).at("metric") == "words_per_s");
  CHECK(printed.at("comparisons").at(0).at("ratio") == Approx(values.at(1) / values.at(0)));
  CHECK_THAT(run("report r.jsonl").output, contains("words a second ± 95%"));

  const auto lines = split(run("report r.jsonl --format csv").output, '\n');
  const auto names = split(lines.at(0), ',');
  const auto from_end = names.end() - std::ranges::find(names, "words_per_s");
  REQUIRE(from_end > 0);
  const auto cells = split(lines.at(1), ',');
  CHECK(std::stod(*(cells.end() - from_end)) == Approx(values.at(0)));

  // Noise can widen the interval until a target is undecided, but cannot make it missed.
  const int status = run(std::string{"--no-save --slo words_per_s=1"} + toy).status;
  CHECK((status == 0 || status == 4));
  CHECK(run(std::string{"--no-save --slo words_per_s=1e15"} + toy).status == 3);
}

TEST_CASE_METHOD(with_toy, "a new workload has its own settings and no other workload's") {
  CHECK_THAT(run("run --help").output, contains("--words") && contains("toy: fills a buffer"));
  CHECK_THAT(run(std::string{"--size 4Ki"} + toy).errors, contains("size: it has no effect"));
  CHECK_THAT(run("--words 5").errors, contains("allowed with workload toy"));
}

TEST_CASE_METHOD(with_toy, "a new workload runs beside another, under a trace, and in a search") {
  const json point =
      run_json(
          std::string{
              "--tenant name=a --tenant name=b,workload=add,size=4Ki --no-probe --trace t.json"} +
          toy)
          .at("points")
          .at(0);
  CHECK(point.at("qps").is_null());
  CHECK(point.at("tenants").at(0).at("qps_slowdown") > 0);
  const json tuned = run_json(std::string{"tune --procs 1,2 --hw-queues 1 --no-probe"} + toy);
  CHECK(tuned.at("tunings").at(0).at("candidates").size() == 2);
}

}  // namespace

}  // namespace cotenant::testing
