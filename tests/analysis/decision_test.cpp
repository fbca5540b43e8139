// What a report tells its reader to do.

#include "analysis/report/decision/decision.hpp"

#include "analysis/causes/spent_advice.hpp"
#include "analysis/report/printers/printers.hpp"
#include "analysis/report/sections/sections.hpp"
#include "analysis/runs/command_lines.hpp"
#include "analysis/runs/studies.hpp"
#include "analysis/statistics/number_text.hpp"
#include "launcher/storage/results_reader.hpp"
#include "model/support/text.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

/// Each point has three trials, this far apart.
results sweep_of(const std::string& command_line, const std::vector<double>& qps,
                 double spread = 0.001) {
  results made = plan_from(command_line);
  for (std::size_t index = 0; index < qps.size(); ++index) {
    add_trials(made.points.at(index),
               {qps[index] * (1 - spread), qps[index], qps[index] * (1 + spread)});
  }
  return made;
}

analysis::decision decided(const results& measured) {
  return analysis::decision_of(analysis::analyse(measured));
}

std::string told(const results& measured) { return joined(decided(measured).action, " "); }

results example_results(const std::string& path) {
  return launcher::load_all_results({source_file(path)}).front();
}

TEST_CASE("the fewest workers are chosen that come within 5% of the best") {
  const analysis::decision made = decided(sweep_of("--procs 1,2,4,8", {1000, 1800, 1950, 2000}));
  CHECK(made.action == analysis::sentences{"Use procs 4."});
  CHECK_THAT(made.gain.at(0), contains("procs 1") && contains("1,950 instead of 1,000"));
  CHECK_THAT(made.cost.at(0), contains("4 workers instead of 1"));
  CHECK_THAT(made.certainty.back(), contains("The gain is beyond the noise"));
  CHECK_THAT(told(sweep_of("--procs 8,4,1", {2000, 1950, 1990})), contains("Use procs 1"));
}

TEST_CASE("a change is not recommended for a gain that may be noise, and the reader is told") {
  const analysis::decision made =
      decided(sweep_of("--sharing processes,mps --procs 2", {1000, 1200}, 0.3));
  CHECK_THAT(made.action.at(0), contains("Use sharing processes"));
  CHECK_THAT(joined(made.certainty, " "), contains("cannot tell whether sharing mps is better"));
}

TEST_CASE("more workers are simpler than another way of sharing, if they do as well") {
  CHECK(told(sweep_of("--procs 1,4 --sharing processes,mps", {1000, 1990, 1980, 2000})) ==
        "Use procs 4 with sharing processes.");
}

TEST_CASE("MPS alone is recommended where reserved SMs would add nothing") {
  results measured = example_results("examples/serving-beside-training.jsonl");
  for (const auto target : {std::optional<nanoseconds>{}, {std::chrono::milliseconds{30}}}) {
    for (point& each : measured.points) {
      if (const auto serving = each.scenario.tenant_named("serving")) {
        each.scenario.tenants[*serving].settings.slo_p99 = target;
      }
    }
    const analysis::report report = analysis::analyse(measured);
    CHECK_THAT(told(measured), contains("“MPS” (sharing mps)"));
    CHECK_THAT(analysis::to_text(analysis::compose({&report, 1})),
               !contains("cus=66") && !contains("20 ± 7"));
  }
}

TEST_CASE("the highest rate that holds is chosen, and a rate that is not served never is") {
  results measured = sweep_of("--rate 200,400,800 --slo-p99 1s", {200, 400, 500});
  overload(measured.points[2]);
  CHECK_THAT(told(measured), contains("Use rate 400") && contains("highest load"));
  overload(measured.points[0]);
  CHECK_THAT(joined(decided(measured).certainty, " "), contains("lower rate missed"));
  overload(measured.points[1]);
  CHECK_THAT(told(measured), contains("Use none of these"));
  CHECK(decided(measured).gain.empty());
}

TEST_CASE("nothing is chosen between different work, or between ways of measuring") {
  CHECK_THAT(told(sweep_of("--size 1Ki,1Mi", {9000, 1000})), contains("nothing to choose"));
  CHECK_THAT(told(sweep_of("--seed 1,2", {1000, 2000})), contains("nothing to choose"));
  CHECK_THAT(told(sweep_of("--rate 100 --arrival poisson,uniform", {100, 100})),
             contains("nothing to choose"));
}

TEST_CASE("a comparison has an answer at each value of the other axes") {
  const results measured =
      sweep_of("compare --by sharing --sharing processes,mps --procs 1,4", {1000, 990, 1000, 3000});
  CHECK_THAT(told(measured), contains("For procs 4, use sharing mps.") &&
                                 contains("For procs 1, use sharing processes"));
}

TEST_CASE("advice is dropped if its experiment failed, or if the study has tried it") {
  const auto survives = [](const std::string& command_line, std::optional<bool> confirmed) {
    std::vector<analysis::finding> found{
        {.advice = {workloads::proposing(workloads::advice_kind::try_settings, "sharing", "mps")}}};
    if (confirmed) {
      found.front().tested = {.change = "--procs 1", .confirmed = *confirmed};
    }
    analysis::drop_spent_advice(found, analysis::design_of(plan_from(command_line)));
    return !found.front().advice.empty();
  };
  CHECK(survives("--procs 2", std::nullopt));
  CHECK(survives("--procs 2", true));
  CHECK(survives("--procs 2 --sharing processes,threads", std::nullopt));
  CHECK_FALSE(survives("--procs 2", false));
  CHECK_FALSE(survives("--procs 2 --sharing processes,mps", std::nullopt));
}

TEST_CASE("advice to compare what the report compares already is dropped") {
  for (const std::string flags : {"--procs 1,2", "--cus 8,16"}) {
    std::vector<analysis::finding> found{
        {.advice = {
             workloads::proposing(workloads::advice_kind::compare_units, "cus", "all,50%")}}};
    analysis::drop_spent_advice(found, analysis::design_of(plan_from(flags)));
    CHECK(found.front().advice.empty() == flags.starts_with("--cus"));
  }
}

TEST_CASE("of undecided points, the likeliest is tried") {
  results measured = example_results("examples/serving-beside-training.jsonl");
  analysis::retarget(measured, {.tenant = "serving", .p99 = std::chrono::milliseconds{13}});
  CHECK_THAT(told(measured), contains("Try “own units”"));
}

TEST_CASE("the nearest of overloaded points serves the most of its rate") {
  results measured = sweep_of("--rate 5000,9000", {1150, 1160});
  overload(measured.points[0]);
  overload(measured.points[1]);
  CHECK_THAT(told(measured), contains("The nearest is rate 5000"));
}

TEST_CASE("a rate is not called the highest that holds if no higher one was tried") {
  CHECK_THAT(told(sweep_of("--rate 200,400 --slo-p99 1s", {200, 400})),
             contains("No higher load was tried"));
}

TEST_CASE("fewer workers are a gain") {
  CHECK_THAT(decided(sweep_of("compare --by procs --procs 8,1", {1000, 1000})).gain.at(0),
             contains("1 worker instead of 8"));
}

TEST_CASE("a gate fails for a candidate that misses its target, however the two compare") {
  const results measured =
      sweep_of("compare --by streams --streams 2,1 --slo-p99 1us", {1000, 1000});
  CHECK_THAT(analysis::gate_verdict(analysis::analyse_with_gate(measured, 0.5)),
             contains("Gate failed: the target of"));
}

TEST_CASE("a point's own command keeps the part of a trace that it played") {
  model::scenario scenario = plan_from("--duration 300ms").points.front().scenario;
  CHECK_THAT(joined(analysis::command_line_for(scenario), " "), !contains("--duration"));
  scenario.tenants.front().settings.replay = "t.csv";
  CHECK_THAT(joined(analysis::command_line_for(scenario), " "), contains("--duration 300ms"));
}

TEST_CASE("a next command replaces the flag that it changes, and leaves the program's own") {
  using analysis::with_flag;
  CHECK(with_flag(analysis::reproducing(words_of("l --repeats=1 --out a --resume -- p --out b")),
                  "--repeats", "3") == words_of("l --repeats 3 -- p --out b"));
  CHECK(with_flag(words_of("l --explain --procs 2"), "--explain") ==
        words_of("l --procs 2 --explain"));
}

TEST_CASE("no interval is printed that reaches zero") {
  for (int spread = 1; spread < 350; ++spread) {
    const std::string text = analysis::estimate_text(
        analysis::estimate_of(std::array{354.0 - spread, 354.0, 354.0 + spread}));
    if (const auto sign = text.find("±"); sign != std::string::npos) {
      CAPTURE(text);
      CHECK(std::stod(text.substr(sign + 2)) < std::stod(text));
    }
  }
  CHECK(analysis::estimate_text(analysis::estimate_of(std::array{190.0, 350.0, 510.0})) ==
        "350 [very wide]");
}

TEST_CASE("a search for an LLM server's highest rate is drawn with its targets and its knee") {
  const results measured = example_results("tests/data/results/llm-search.jsonl");
  const analysis::report report = analysis::analyse(measured);
  const std::vector<analysis::chart> charts = analysis::charts_of(report);
  for (const auto& [index, limit] : {std::pair<std::size_t, double>{0, 200}, {1, 40}}) {
    CHECK(charts.at(index).levels.at(0).y == limit);
    CHECK(charts.at(index).knee == report.points[0].tenants[0].max_rate.value_or(-1));
    CHECK(charts.at(index).data.at(0).marks.size() + 1 == measured.points[0].rate_steps.size());
  }
}

}  // namespace
}  // namespace cotenant::testing
