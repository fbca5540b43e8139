// The rules, on results recorded on an NVIDIA H100.

#include <map>

#include "analysis/causes/rules/rules.hpp"
#include "analysis/causes/turns.hpp"
#include "analysis/report/report.hpp"
#include "analysis/report/wording/wording.hpp"
#include "analysis/statistics/occupancy.hpp"
#include "launcher/storage/results_reader.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::testing {
namespace {

model::results recorded_cases() {
  return launcher::read_results(source_file("tests/data/results/h100-cases.jsonl")).contents;
}

point& case_named(model::results& results, const std::string& name) {
  const auto found = std::ranges::find(results.points, name, &point::case_name);
  REQUIRE(found != results.points.end());
  return *found;
}

std::vector<analysis::finding> findings_for(model::results& results, const std::string& name) {
  return analysis::analyse(results).findings.at(
      static_cast<std::size_t>(&case_named(results, name) - results.points.data()));
}

std::optional<analysis::finding> of_kind(const std::vector<analysis::finding>& all,
                                         analysis::finding_kind kind) {
  const auto found = std::ranges::find(all, kind, &analysis::finding::kind);
  return found == all.end() ? std::nullopt : std::optional{*found};
}

TEST_CASE("the main finding is the known cause") {
  const std::map<std::string, std::vector<std::string>> cases_by_cause{
      {"context-switching",
       {"small, 2 processes", "small, 4 processes", "small, default stream, 2 processes"}},
      {"queue-sharing",
       {"chains, 1 queues", "chains, 2 queues", "chains, 4 queues", "chains, MPS"}},
      {"dependency-bound", {"chains, 8 queues", "chains, breadth first", "single kernels"}},
      {"link-saturated", {"medium, 4 processes"}},
      {"compute-saturated",
       {"compute", "compute, 8 units", "compute, 2 processes", "compute, MPS",
        "compute, MPS, 32 units each", "compute, MPS, a quarter each"}},
      {"memory-saturated", {"resident add"}},
      {"pageable-memory", {"pageable"}},
      {"host-bound",
       {"small, 1 process", "small, one stream", "small, mapped", "small, 4 in flight",
        "small, mapped, 4 in flight", "small, MPS"}}};
  model::results results = recorded_cases();
  for (const auto& [cause, cases] : cases_by_cause) {
    for (const auto& name : cases) {
      INFO(name);
      const auto found = findings_for(results, name);
      CHECK(name_of(found.at(0).kind) == cause);
      CHECK(of_kind(found, analysis::finding_kind::queue_sharing).has_value() ==
            (cause == "queue-sharing"));
    }
  }
}

TEST_CASE("lesser causes are listed only while removing them could help") {
  model::results results = recorded_cases();
  CHECK(of_kind(findings_for(results, "compute, 2 processes"),
                analysis::finding_kind::context_switching));
  CHECK_FALSE(of_kind(findings_for(results, "medium, 4 processes"),
                      analysis::finding_kind::context_switching));
}

TEST_CASE("rules follow the evidence, not the settings") {
  model::results results = recorded_cases();
  SECTION("had the probe counted more queues, they would not be blamed") {
    case_named(results, "chains, 2 queues").queues[0] = 8;
    CHECK_FALSE(
        of_kind(findings_for(results, "chains, 2 queues"), analysis::finding_kind::queue_sharing));
  }
  SECTION("nor switches, had processes been seen side by side") {
    results.runs[0].probes[0].side_by_side = true;
    CHECK_FALSE(of_kind(findings_for(results, "small, 4 processes"),
                        analysis::finding_kind::context_switching));
  }
  SECTION("nor memory, had it been three times as fast") {
    results.runs[0].probes[0].memory_gb_per_s = 9000;
    CHECK(findings_for(results, "resident add").at(0).kind == analysis::finding_kind::unexplained);
  }
  SECTION("and without ceilings nothing is claimed") {
    results.runs[0].probes.clear();
    CHECK(findings_for(results, "medium, 4 processes").at(0).kind ==
          analysis::finding_kind::unexplained);
  }
}

TEST_CASE("conditions and settings that cannot act are pointed out") {
  model::results results = recorded_cases();
  const std::string name = "compute, 2 processes";
  point& shared = case_named(results, name);
  analysis::finding_kind expected = analysis::finding_kind::no_effect;
  std::function<void()> change;
  SECTION("priorities") {
    change = [&] {
      shared.scenario.tenants[0].settings.own<workloads::sliced_settings>().kind =
          stream_kind::priority;
    };
  }
  SECTION("masks") {
    change = [&] { shared.scenario.tenants[0].settings.cus.rule = unit_rule::split; };
  }
  SECTION("throttling") {
    expected = analysis::finding_kind::throttled;
    change = [&] {
      shared.trials[0].conditions = {{.device = "cuda:0", .throttle_reasons = {{"power cap"}}}};
    };
  }
  SECTION("a stranger") {
    expected = analysis::finding_kind::foreign_process;
    change = [&] { shared.trials[0].conditions = {{.device = "cuda:0", .foreign_processes = 1}}; };
  }
  SECTION("a CPU quota") {
    expected = analysis::finding_kind::host_bound;
    change = [&] {
      results.runs[0].machine.cpu_quota = 0.5;
      for (trial& each : shared.trials) {
        each.workers[0].cpu_cores_used = each.workers[1].cpu_cores_used = 0.25;
      }
    };
  }
  CHECK_FALSE(of_kind(findings_for(results, name), expected));
  change();
  CHECK(of_kind(findings_for(results, name), expected));
}

TEST_CASE("an oversubscribed runlist is named, with the most queues that fit") {
  model::results results = plan_from("--procs 5 --streams 4");
  add_trials(results.points[0], {100});
  kfd_record seen{.compute_queues = 25,
                  .processes = 5,
                  .own_compute_queues = 25,
                  .compute_queue_limit = 24,
                  .process_limit = 13,
                  .scheduler = "hws"};
  const auto advice = [&] {
    results.points[0].trials[0].conditions = {{.device = "cuda:0", .kfd = seen}};
    return of_kind(analysis::analyse(results).findings[0],
                   analysis::finding_kind::queue_oversubscribed)
        .value_or(analysis::finding{})
        .advice;
  };
  CHECK_THAT(analysis::advice_text(advice()), contains("--hw-queues 3"));
  seen.compute_queues = 30;  // five are a stranger's
  CHECK_THAT(analysis::advice_text(advice()), contains("--hw-queues 2"));
  seen.scheduler = "mes";
  CHECK(advice().empty());
}

TEST_CASE("an experiment confirms a finding only by a clear effect") {
  model::results results = recorded_cases();
  const auto [treated_qps, confirmed] =
      GENERATE(Catch::Generators::table<std::vector<double>, bool>(
          {{{270, 271, 272}, true}, {{101, 102, 103}, false}, {{20, 150, 280}, false}}));
  CHECK_FALSE(findings_for(results, "chains, 2 queues")[0].tested);
  case_named(results, "chains, 2 queues").experiments = {{.kind = "queue-sharing",
                                                          .control = results.points.size(),
                                                          .treated = results.points.size() + 1,
                                                          .expected_ratio = 1.05}};
  for (const auto& qps : {std::vector<double>{99.9, 100, 100.1}, treated_qps}) {
    add_trials(results.points.emplace_back(
                   point{.role = point_role::experiment,
                         .scenario = single_tenant(workloads::default_settings())}),
               qps);
  }
  const auto tested = findings_for(results, "chains, 2 queues")[0].tested;
  CHECK((tested && tested->confirmed == confirmed));
}

TEST_CASE("an experiment goes by a program's score, since it may print by the clock") {
  model::results results =
      plan_from("--workload background --score =(.*) --procs 4 --seed 1,2 -- train");
  results.points[1].role = point_role::experiment;
  for (double score = 100; point & each : results.points) {
    add_trials(each, {4, 4, 4});
    for (trial& measured : each.trials) {
      for (worker_result& worker : measured.workers) {
        worker.score = score * (1 + (measured.repeat * 0.001));
      }
    }
    score *= 2;
  }
  results.points[0].experiments = {
      {.kind = "unexplained", .control = 0, .treated = 1, .expected_ratio = 1.2}};
  const auto tested =
      analysis::analyse(results).findings[0].at(0).tested.value_or(analysis::experiment_result{});
  CHECK(tested.confirmed);
  CHECK(tested.ratio.value_or(0) == Approx(2));
}

TEST_CASE("turns are read from two kernels' gaps") {
  std::array<analysis::clock_watch, 2> watches{
      {{.began = 0, .ended = 45'000}, {.began = 0, .ended = 45'000}}};
  device_probe found;
  analysis::read_turns(watches[0], watches[1], 1e6, found);
  CHECK(found.side_by_side == true);
  // Turns of 2,000 µs, with 150 µs between them.
  for (std::uint64_t turn = 0; turn < 18; ++turn) {
    watches.at(turn % 2).gaps.emplace_back((turn * 2150) + 2000, (turn + 2) * 2150);
  }
  analysis::read_turns(watches[0], watches[1], 1e6, found);
  CHECK(found.side_by_side == false);
  CHECK(found.timeslice_us == 2000);
  CHECK(found.switch_us == 150);
}

TEST_CASE("occupancy counts engines, not operations") {
  const timeline traced{.length_ns = 100,
                        .activities = {{.engine = engine::upload, .start_ns = 0, .end_ns = 60},
                                       {.engine = engine::upload, .start_ns = 10, .end_ns = 20},
                                       {.engine = engine::kernel, .start_ns = 40, .end_ns = 70},
                                       {.engine = engine::download, .start_ns = 50, .end_ns = 80}}};
  const analysis::occupancy used =
      analysis::occupancy_of(traced, single_tenant(workloads::default_settings()));
  for (std::size_t count = 0; const double share : {0.2, 0.5, 0.2, 0.1}) {
    CHECK(used.engines_busy.at(count++) == Approx(share));
  }
}

}  // namespace
}  // namespace cotenant::testing
