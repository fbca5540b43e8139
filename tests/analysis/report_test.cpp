#include "analysis/report/report.hpp"

#include <sstream>

#include "analysis/causes/rules/rules.hpp"
#include "analysis/report/answer/conclusions.hpp"
#include "analysis/report/printers/printers.hpp"
#include "analysis/report/sections/sections.hpp"
#include "analysis/report/tables/tables.hpp"
#include "analysis/report/wording/wording.hpp"
#include "analysis/runs/joining/merge.hpp"
#include "analysis/runs/joining/run_identity.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

using texts = std::vector<std::string>;

/// Each point gets three trials within 0.1% of its figure.
model::results measured_as(const std::string& command_line, const std::vector<double>& qps,
                           const std::string& id = "a") {
  model::results made = plan_from(command_line);
  made.runs.front().id = made.runs.front().source = id;
  for (std::size_t index = 0; index < qps.size(); ++index) {
    add_trials(made.points.at(index), {qps[index] * 0.999, qps[index], qps[index] * 1.001});
  }
  return made;
}

texts varying_in(const model::results& results) {
  texts named;
  for (const analysis::dimension& each : analysis::design_of(results).varying) {
    named.push_back(each.name);
  }
  return named;
}

texts also_changed_in(const std::string& command_line) {
  const model::results planned = plan_from(command_line);
  const analysis::report report = analysis::analyse(planned);
  texts named;
  for (const analysis::side_effect& each : report.comparisons.back().also_changed) {
    named.push_back(each.name);
  }
  return named;
}

TEST_CASE("tables show the settings that vary, and only those") {
  CHECK(varying_in(plan_from("--streams 1,2 --size 16Ki")) == texts{"streams"});
  CHECK(varying_in(plan_from("--slices 1,2 --procs 1,2")) == texts{"procs", "slices"});
  CHECK(varying_in(plan_from("compare --streams 2,4")) == texts{"streams", "case"});
  CHECK(varying_in(plan_from("--stream-kind custom,priority --priorities high")) ==
        texts{"stream-kind"});
  CHECK(varying_in(plan_from("--streams 2,2")) == texts{"arm"});
  CHECK(varying_in(analysis::merge_results(
            {measured_as("--procs 1 --size 16Ki", {1}), measured_as("--procs 2", {1}, "b")})) ==
        texts{"procs", "size"});
}

TEST_CASE("two axes make a pivot with speed-up, efficiency and the point where it levels off") {
  const model::results results = measured_as("--procs 1,2,4 --stream-kind default,custom",
                                             {1000, 1000, 1020, 1900, 1030, 3000});
  const analysis::report report = analysis::analyse(results);
  const auto pivot = analysis::pivot_table(report);
  REQUIRE(pivot.rows.size() == 3);
  CHECK(pivot.rows[0] == texts{"1", "1,000.0 ± 2.5", "† 1.00", "1,000.0 ± 2.5", "1.00"});
  CHECK(pivot.rows[2] == texts{"4", "1,030.0 ± 2.6", "1.03", "3,000 ± 8", "3.00"});
  CHECK(std::ranges::count(analysis::point_table(report).rows.back(), "75%") == 1);
  CHECK_THAT(
      joined(analysis::conclusions_of(report), " "),
      contains("QPS does not rise beyond procs 1") && contains("QPS is still rising at procs 4"));
}

TEST_CASE("a collapse is called one") {
  const model::results results = measured_as("--procs 1,2,4", {1000, 300, 250});
  CHECK_THAT(analysis::conclusions_of(analysis::analyse(results)).at(0),
             contains("QPS collapses by 75% between procs 1 and 4."));
}

TEST_CASE("a tenant keeps up if its holdups leave room for its rate") {
  model::results results = plan_from("--rate 200 --slo latency:p90=1h");
  add_trials(results.points[0], {181});  // of 200 arrivals
  results.points[0].trials[0].courses.clear();
  worker_result& worker = results.points[0].trials[0].workers[0];
  const auto with_holdups_of = [&](double seconds) {
    worker.holdup = {
        .count = 200, .sum_s = 200 * seconds, .sum_of_squares = 200 * seconds * seconds};
    return analysis::analyse(results);
  };
  CHECK(with_holdups_of(0.004).points[0].total.target_met == true);
  CHECK(with_holdups_of(0.004).findings[0].at(0).kind == analysis::finding_kind::rate_limited);
  CHECK(with_holdups_of(0.006).points[0].total.overloaded());
  CHECK(with_holdups_of(0.006).points[0].total.target_met == false);

  const analysis::report at_capacity = with_holdups_of(0.005);
  CHECK_FALSE(at_capacity.points[0].total.keeps_up.has_value());
  CHECK_FALSE(at_capacity.points[0].total.target_met.has_value());
  CHECK(at_capacity.findings[0].at(0).kind != analysis::finding_kind::rate_limited);
}

TEST_CASE("the window that would show a target goes by the tenant's own time") {
  const auto advised_s = [](const std::string& flags) {
    model::results results = plan_from("--tenant name=a --tenant name=b,slo-p99=1h" + flags);
    add_trials(results.points[0], {400});
    std::vector<worker_result>& workers = results.points[0].trials[0].workers;
    workers[0].delay_s = 0.8;
    workers[1].delay_s = to_seconds(results.points[0].scenario.tenants[1].settings.start_delay);
    const auto cautions = analysis::analyse(results).cautions[0];
    const auto found = std::ranges::find(cautions, caution_kind::target_undecided, &caution::kind);
    return found != cautions.end() ? found->numbers[1] : 0;
  };
  // It has 200 queries, and needs 459 and some more.
  CHECK(advised_s("") == Approx(3).margin(0.1));
  CHECK(advised_s(",start-delay=500ms") == Approx(0.5 + 1.5).margin(0.1));
}

TEST_CASE("only tenants with the same work and the same kind of load add up") {
  CHECK(analysis::analyse(measured_as("--tenant name=a --tenant name=b,streams=4", {1000}))
            .points[0]
            .total.qps);
  CHECK_FALSE(analysis::analyse(measured_as("--tenant name=a --tenant name=b,rate=5", {1000}))
                  .points[0]
                  .total.qps);
}

TEST_CASE("each param is an axis of its own") {
  const std::string command_line = "compare --by param.a --param a=1,2 --param b=3,4 -- p {a} {b}";
  CHECK(varying_in(plan_from(command_line)) == texts{"param.a", "param.b"});
  CHECK(also_changed_in(command_line).empty());
}

TEST_CASE("seeds that are an axis are not pooled, and files with nothing in common say so") {
  CHECK(analysis::merge_results(
            {measured_as("--seed 1,2", {1, 1}), measured_as("--seed 3,4", {1, 1}, "b")})
            .points.size() == 4);
  const model::results paired = analysis::pair_results(
      {measured_as("", {1})}, {measured_as("--procs 2", {1}, "b")}, std::nullopt, 0.02);
  CHECK_THAT(joined(analysis::remarks_on(analysis::analyse(paired), {}).pressing, " "),
             contains("The other file has no point"));
  CHECK(varying_in(paired) == texts{"procs", "run"});
}

TEST_CASE("a failed trial takes away its point's figures until it has been run again") {
  model::results results = measured_as("", {1000});
  point& only = results.points.front();
  only.trials.push_back({.repeat = 3, .error = "wrong result"});
  CHECK(analysis::analyse(results).points[0].status == analysis::point_status::failed);
  CHECK_FALSE(analysis::analyse(results).points[0].total.qps);
  only.trials.push_back(trial_of(only.scenario, 3, 1000));
  CHECK(analysis::analyse(results).points[0].status == analysis::point_status::ok);
  CHECK_THAT(joined(analysis::remarks_on(analysis::analyse(results), {0}).pressing, " "),
             contains("wrong result"));
}

TEST_CASE("a second difference between arms is named") {
  CHECK(also_changed_in("compare") == texts{"slices"});
  CHECK(also_changed_in("compare --by streams --streams 1,4").empty());
  CHECK(also_changed_in("compare --by sharing --sharing processes,mps") == texts{"hw-queues"});
  CHECK(also_changed_in("compare --by sharing --sharing processes,mps --hw-queues 8").empty());
  CHECK(also_changed_in("compare --by sharing --sharing threads --procs 2 --hw-queues 8") ==
        texts{"hw-queues"});
}

TEST_CASE("merging pools trials of the same device and driver only") {
  model::results other = measured_as("--procs 2", {1000}, "b");
  std::size_t points = 2;
  SECTION("the same") { points = 1; }
  SECTION("another driver") { other.runs[0].machine.devices[0].driver = "590"; }
  SECTION("another card of the same name") { other.runs[0].machine.devices[0].uuid = "GPU-2"; }
  SECTION("another environment") {
    other.runs[0].machine.environment["CUDA_LAUNCH_BLOCKING"] = "1";
  }
  const model::results merged =
      analysis::merge_results({measured_as("--procs 2", {1000}), other, other});
  REQUIRE(merged.points.size() == points);
  CHECK(merged.points[0].trials.size() == 6 / points);
  CHECK(varying_in(merged) == (points == 1 ? texts{} : texts{"run"}));
}

TEST_CASE("saved results are paired by their settings, in any order") {
  model::results after = measured_as("--procs 4,2", {1, 900}, "b");
  after.runs[0].machine.devices[0].driver = "590";
  const model::results paired =
      analysis::pair_results({measured_as("--procs 1,2", {1, 1000})}, {after}, "qps", 0.02);
  const analysis::report report = analysis::analyse(paired);
  REQUIRE(report.comparisons.size() == 1);
  CHECK(report.comparisons[0].ratio.value_or(0) == Approx(0.9));
  CHECK(report.comparisons[0].outcome == analysis::verdict::slower);
  CHECK_FALSE(report.comparisons[0].excludes_loss(0.05));
  CHECK(report.comparisons[0].excludes_loss(0.11));
  CHECK(analysis::unmatched_points(paired) == std::vector<std::size_t>{0, 2});
  CHECK(analysis::differences_between(analysis::sheet_of(paired.runs[0]),
                                      analysis::sheet_of(paired.runs[1])) ==
        texts{"cuda:0 driver: 580 → 590"});
}

TEST_CASE("speed-up and efficiency reach JSON and CSV, along a tenant's axis too") {
  // The workers of both tenants share these totals equally: a has 500, 1,000 and 1,200.
  const results all =
      measured_as("--tenant name=a,procs=1,2,4 --tenant name=b,size=4Ki", {1000, 1500, 1500});
  const analysis::report report = analysis::analyse(all);
  std::ostringstream out;
  analysis::write_json(out, report);
  const json printed = parse_json(out.str());
  CHECK(printed.at("speedup_axis") == "a.procs");
  const json& last = printed.at("points").at(2);
  CHECK(last.at("speedup").get<double>() == Approx(2.4));
  CHECK(last.at("tenants").at(0).at("efficiency").get<double>() == Approx(0.6));
  CHECK(last.at("tenants").at(1).at("speedup").is_null());
  const auto rows = split(analysis::to_csv(report), '\n');
  const auto heads = split(rows.at(0), ',');
  const auto column = static_cast<std::size_t>(std::ranges::find(heads, "speedup") - heads.end() +
                                               std::ssize(split(rows.at(1), ',')));
  CHECK(split(rows.at(1), ',').at(column) == "1.0");
  CHECK_THAT(joined(analysis::conclusions_of(report), " "),
             contains("The QPS of a is still rising at a.procs 4"));
}

TEST_CASE("along an axis of all tenants, each has its own speed-up") {
  const results all =
      measured_as("--procs 1,2 --tenant name=a --tenant name=b,size=4Ki", {1000, 1500});
  const analysis::point_scaling scaling = analysis::analyse(all).scaling.at(1);
  CHECK_FALSE(scaling.overall.speedup);
  CHECK(scaling.tenants.at(1).efficiency.value_or(0) == Approx(0.75));
}

}  // namespace
}  // namespace cotenant::testing
