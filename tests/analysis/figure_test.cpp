// Declared figures as columns, metrics and targets.

#include <set>
#include <string>

#include "analysis/figures/figure_spec.hpp"
#include "analysis/report/answer/conclusions.hpp"
#include "analysis/report/printers/printers.hpp"
#include "analysis/report/report.hpp"
#include "analysis/verdicts/verdicts.hpp"
#include "launcher/storage/results_reader.hpp"
#include "launcher/system/files.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

results measured(const std::string& flags, const std::vector<std::vector<double>>& qps) {
  results made = plan_from(flags);
  if (made.points.front().scenario.tenants.size() > 1) {
    add_baselines(made);
  }
  for (std::size_t index = 0; index < made.points.size(); ++index) {
    add_trials(made.points[index], qps.at(std::min(index, qps.size() - 1)));
  }
  return made;
}

analysis::target_verdict verdict_on(const std::string& target, const std::vector<double>& qps) {
  const results made = measured("--size 1Mi --slo " + target, {qps});
  return analysis::analyse(made).points.at(0).tenants.at(0).targets.begin()->second;
}

TEST_CASE("every figure has a name of its own, a CSV column and a row in the manual") {
  const results made = measured("--size 4Ki", {{100}});
  const auto columns = split(split(analysis::to_csv(analysis::analyse(made)), '\n').front(), ',');
  const std::string manual = launcher::read_small_file(source_file("docs/results.md")).value_or("");
  for (const analysis::figure_spec& each : analysis::figure_table()) {
    const std::string key{each.key};
    INFO(key);
    CHECK(&analysis::figure_named(key) == &each);
    CHECK(&analysis::figure_named(each.name()) == &each);
    CHECK(std::ranges::count(columns, key) == 1);
    CHECK_THAT(manual, contains('`' + key + '`'));
  }
}

TEST_CASE("a comparison by any figure gives the ratio of the two points' values") {
  const std::string file =
      GENERATE("examples/job-copies.jsonl", "examples/serving-beside-training.jsonl",
               "tests/data/results/fixed-rate.jsonl", "tests/data/results/replicas.jsonl");
  results stored = launcher::read_results(source_file(file)).contents;
  const auto mains = analysis::design_of(stored).points;
  stored.comparisons.clear();
  for (const analysis::figure_spec& each : analysis::figure_table()) {
    stored.comparisons.push_back({.baseline = mains[0],
                                  .candidate = mains[1],
                                  .by = "case",
                                  .metric = std::string{each.name()}});
  }
  const analysis::report report = analysis::analyse(stored);
  int ratios = 0;
  for (const analysis::comparison& each : report.comparisons) {
    const auto before = each.metric->read(report.subject(mains[0], each.tenant)).value;
    const auto after = each.metric->read(report.subject(mains[1], each.tenant)).value;
    INFO(file << ": " << each.metric->key);
    CHECK(each.ratio.has_value() == (before > 0.0 && after && !each.lower_bound));
    // A comparison averages each trial's own percentile, and a table pools their queries.
    if (each.ratio && each.metric->unit != figure_unit::ms) {
      CHECK(*each.ratio == Approx(after.value_or(0) / before.value_or(1)).epsilon(0.05));
      ++ratios;
    }
  }
  CHECK(ratios >= 5);
}

TEST_CASE("a figure's direction decides the verdict, which says faster only of a speed") {
  const auto outcome_by = [](const std::string& metric) {
    results made = measured("compare --by procs --procs 1,2 --metric " + metric,
                            {{99, 100, 101}, {399, 400, 401}});
    for (std::size_t index = 0; index < 2; ++index) {
      for (trial& each : made.points[index].trials) {
        for (worker_result& worker : each.workers) {
          worker.cpu_cores_used = 1;
        }
      }
    }
    return std::string{analysis::analyse(made).comparisons.at(0).outcome_name()};
  };
  CHECK(outcome_by("gb_per_s") == "faster");
  CHECK(outcome_by("MAX-MS") == "faster");
  CHECK(outcome_by("cpu_cores_used") == "worse");
  CHECK(outcome_by("fairness") == "same");
  CHECK_THROWS_WITH(outcome_by("fairnes"),
                    contains("metric: ") && contains("did you mean fairness?"));
}

TEST_CASE("a target on a figure is decided only if the whole interval is on one side") {
  CHECK(verdict_on("qps=900", {990, 1000, 1010}).met == true);
  CHECK_FALSE(verdict_on("qps=999", {990, 1000, 1010}).met.has_value());
  CHECK_FALSE(verdict_on("qps=1001", {990, 1000, 1010}).met.has_value());
  CHECK(verdict_on("qps=1100", {990, 1000, 1010}).met == false);
  CHECK_FALSE(verdict_on("qps=900", {1000}).met.has_value());
  // The longest latency is about 1.1 ms.
  CHECK(verdict_on("max_ms=1200us", {990, 1000, 1010}).met == true);
  CHECK(verdict_on("max_ms=1ms", {990, 1000, 1010}).met == false);
  CHECK(verdict_on("gb_per_s=12", {990, 1000, 1010}).met == true);
  CHECK(verdict_on("tokens_per_s=1", {990, 1000, 1010}).met == false);
}

TEST_CASE("a target on a figure that was not measured is missed, in either direction") {
  const auto verdict =
      verdict_on(GENERATE("first_token_p99_ms=1s", "tokens_per_s=1"), {1000, 1001});
  CHECK(verdict.met == false);
  CHECK(verdict.strain > 1);
}

TEST_CASE("a target on a slowdown is judged against the tenant's baseline") {
  const auto conclusion = [](const std::string& limit) {
    const results made = measured("--tenant name=a,slo=qps_slowdown=" + limit + " --tenant name=b",
                                  {{998, 1000, 1002}, {999, 1000, 1001}});
    return analysis::conclusions_of(analysis::analyse(made)).at(0);
  };
  CHECK_THAT(conclusion("2.5"), contains("Every target is met: a has qps_slowdown 2.00"));
  CHECK_THAT(conclusion("1.5"), contains("A target is missed"));
}

TEST_CASE("a target that cannot be read is refused with its cause") {
  const auto [flags, cause] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"--slo 5ms", "is not a figure, = and a limit"},
       {"--slo qps>=5", "is not a figure, = and a limit"},
       {"--slo fairnes=1", "did you mean fairness?"},
       {"--slo max_ms=5", "for max_ms"},
       {"--slo qps=-1", "is below 0"},
       {"--slo utilisation=80", "write a percentage with its sign"},
       {"--slo p99=1ms --slo p99_ms=2ms", "p99_ms has two targets"}}));
  CHECK_THROWS_WITH(analysis::check_figure_targets(
                        plan_from(flags).points.front().scenario.tenants.front().settings),
                    contains("slo: ") && contains(cause));
}

TEST_CASE_METHOD(workspace, "CSV and JSON number their points alike") {
  const std::string report = "report " + source_file("tests/fuzz/seeds/results/tune").string();
  const json comparison = run_json(report).at("comparisons").at(0);
  const auto lines = split(run(report + " --format csv").output, '\n');
  CHECK((comparison.at("baseline") == 0 && comparison.at("candidate") == 1));
  CHECK((lines.at(1).starts_with("0,") && lines.at(2).starts_with("1,")));
  CHECK_THAT(lines.at(2), contains(",0," + comparison.at("metric").get<std::string>() + ','));
}

}  // namespace
}  // namespace cotenant::testing
