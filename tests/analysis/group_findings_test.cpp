// What is said of groups. The times are those of a plain CUDA all-reduce on an NVIDIA H200.

#include <cstddef>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "analysis/report/answer/conclusions.hpp"
#include "analysis/report/report.hpp"
#include "analysis/report/wording/wording.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

/// Three trials in which a query takes so long, and each rank works so much of the time.
results group_results(const std::string& flags, double query_us,
                      const std::vector<double>& working = {}) {
  results made = plan_from(flags);
  made.runs.front().probes = {{.device = "cuda:0",
                               .memory_gb_per_s = 4290,
                               .multiply_adds_per_s = 30e12,
                               .kernel_round_trip_us = 9,
                               .side_by_side = false,
                               .timeslice_us = 2100,
                               .switch_us = 130}};
  for (point& each : made.points) {
    add_trials(each, std::vector(3, 1e6 / query_us));
    for (trial& measured : each.trials) {
      for (int rank = 0; worker_result & worker : measured.workers) {
        worker.queries = rank == 0 ? 1e6 / query_us : 0;
        worker.group = {
            .rank = rank,
            .ranks = each.scenario.worker_count(),
            .working_s = working.empty() ? 0.8 : working.at(static_cast<std::size_t>(rank))};
        ++rank;
      }
    }
  }
  return made;
}

analysis::finding main_finding_of(const results& measured) {
  return analysis::analyse(measured).findings.at(0).at(0);
}

TEST_CASE("the main finding for an all-reduce is its known cause") {
  const auto [flags, query_us, cause, advice] =
      GENERATE(Catch::Generators::table<std::string, double, std::string, const char*>(
          {{"--procs 2 --size 64KiB", 471, "context-switching",
            "--sharing mps, or --sharing threads"},
           {"--procs 4 --size 64KiB --peer-wait stream", 2010, "context-switching",
            "Try --sharing mps."},
           {"--procs 4 --size 64MiB --algorithm direct", 778, "context-switching", "--sharing mps"},
           {"--procs 2 --size 64KiB --peer-wait kernel", 4730, "peer-bound",
            "Try --sharing mps. With --peer-wait stream"},
           {"--procs 4 --size 64MiB --peer-wait kernel", 40400, "peer-bound", "--sharing mps"},
           {"--procs 4 --size 64KiB --algorithm direct --peer-wait kernel", 13900, "peer-bound",
            "--sharing mps"},
           {"--procs 4 --size 64KiB --sharing mps", 84, "host-bound", "--algorithm direct"},
           {"--procs 2 --size 64KiB --sharing mps", 26, "host-bound", "Fuse small messages"},
           {"--procs 4 --size 64MiB --sharing mps", 278, "memory-saturated",
            "--algorithm direct"}}));
  const analysis::finding found =
      main_finding_of(group_results("--workload all-reduce " + flags, query_us));
  INFO(flags << ": " << analysis::statement_of(found).text);
  CHECK(name_of(found.kind) == cause);
  CHECK_THAT(analysis::advice_text(found.advice), contains(advice));
}

TEST_CASE("an all-reduce under MPS has a cause at every size, with every algorithm and wait") {
  const auto [algorithm, small_us] = GENERATE(Catch::Generators::table<std::string, double>(
      {{"ring", 152}, {"direct", 22}, {"direct", 51}, {"direct", 77}}));
  for (const double mebibytes : {0.0625, 1.0, 4.0, 16.0, 64.0}) {
    const double query_us = small_us + (mebibytes * (algorithm == "ring" ? 3.7 : 2));
    const analysis::finding found = main_finding_of(group_results(
        fmt::format("--workload all-reduce --procs 4 --sharing mps --size {}KiB --algorithm {}",
                    mebibytes * 1024, algorithm),
        query_us));
    INFO(algorithm << ' ' << mebibytes << ": " << analysis::statement_of(found).text);
    CHECK(found.kind != analysis::finding_kind::unexplained);
    CHECK((found.kind == analysis::finding_kind::memory_saturated) == (mebibytes == 64));
  }
}

TEST_CASE("an all-reduce is set against the least time that memory allows") {
  const results measured = group_results(
      "--workload all-reduce --procs 4 --size 64MiB --algorithm direct --sharing mps", 220);
  const analysis::report report = analysis::analyse(measured);
  CHECK(analysis::figure_named("memory_limit_share").read(report.subject(0, 0)).value.value_or(0) ==
        Approx(0.57).margin(0.005));
}

TEST_CASE("a chain waits for its slowest stage, or for want of queries") {
  const std::string chain = "--workload stages --procs 4 --sharing mps ";
  const analysis::finding few =
      main_finding_of(group_results(chain, 400, {0.24, 0.24, 0.25, 0.24}));
  CHECK(few.kind == analysis::finding_kind::peer_bound);
  CHECK_THAT(analysis::statement_of(few).text,
             contains("wait 76% of the time") && !contains("slowest"));
  CHECK_THAT(analysis::advice_text(few.advice), contains("--inflight 8"));

  const analysis::finding uneven =
      main_finding_of(group_results(chain + "--inflight 8", 400, {0.3, 0.3, 0.99, 0.3}));
  CHECK(uneven.kind == analysis::finding_kind::peer_bound);
  CHECK_THAT(analysis::statement_of(uneven).text, contains("wait for stage 2"));
  CHECK_THAT(analysis::statement_of(
                 main_finding_of(group_results(chain + "--inflight 8", 400, {0.8, 0.91, 0.1, 0.1})))
                 .text,
             contains("wait for stage 1"));
}

TEST_CASE("an idle share that the ranks could not see is not given") {
  results measured = group_results("--workload stages --procs 2", 400);
  measured.points[0].trials[1].workers[1].group = {
      .rank = 1, .ranks = 2, .working_s = 0.5, .unseen_s = 0.3};
  const analysis::report report = analysis::analyse(measured);
  const analysis::rank_figures ranks =
      report.points[0].tenants[0].ranks.value_or(analysis::rank_figures{});
  CHECK_FALSE(ranks.idle_share);
  CHECK(ranks.ideal_idle_share == 0.5);
  CHECK(std::ranges::count(report.cautions[0], caution_kind::no_idle_share, &caution::kind) == 1);
}

TEST_CASE("each size of all-reduce is ranked by itself") {
  const results measured =
      group_results("--workload all-reduce --size 1Ki,2Ki --algorithm ring,direct", 100);
  const auto said = analysis::conclusions_of(analysis::analyse(measured));
  CHECK(said.size() == 2);
  CHECK_THAT(said.back(),
             contains("Of the 2 points that do the same work") && contains("size 2Ki"));
}

TEST_CASE("more ranks have a speed-up only if the work stays the same") {
  const auto [flags, has_speedup] =
      GENERATE(Catch::Generators::table<std::string, bool>({{"all-reduce", false},
                                                            {"stages", false},
                                                            {"stages --layers 4", true},
                                                            {"split-matmul", true}}));
  const results measured = group_results("--procs 2,4 --workload " + flags, 100);
  CHECK(analysis::analyse(measured).scaling.at(1).overall.speedup.has_value() == has_speedup);
}

}  // namespace

}  // namespace cotenant::testing
