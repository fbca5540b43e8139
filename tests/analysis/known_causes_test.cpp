// The reader, the attribution and the rules, on evidence recorded on an NVIDIA H200. Each cause was
// established by an experiment of its own.

#include <algorithm>
#include <string>

#include "analysis/causes/rules/rules.hpp"
#include "analysis/observation/reader.hpp"
#include "analysis/profiles/profile.hpp"
#include "analysis/report/report.hpp"
#include "analysis/report/wording/wording.hpp"
#include "launcher/storage/results_reader.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {

namespace {

struct observed_run {
  model::results results;

  explicit observed_run(const std::string& name)
      : results(launcher::read_results(source_file("tests/data/observed/" + name + ".jsonl"))
                    .contents) {}

  [[nodiscard]] std::size_t index_of(const std::string& case_name) const {
    return static_cast<std::size_t>(
        std::ranges::find(results.points, case_name, &point::case_name) - results.points.begin());
  }
  point& at(const std::string& case_name) { return results.points.at(index_of(case_name)); }

  [[nodiscard]] analysis::finding main_of(const std::string& case_name,
                                          std::size_t tenant = 0) const {
    const auto findings = analysis::analyse(results).findings.at(index_of(case_name));
    const analysis::finding* const found = analysis::main_finding(findings, tenant);
    REQUIRE(found != nullptr);
    return *found;
  }
  [[nodiscard]] analysis::blame blame_of(const std::string& case_name, std::size_t tenant) const {
    return analysis::analyse(results).blames.at(index_of(case_name)).at(tenant);
  }
};

TEST_CASE(
    "the main finding of an observed point is its known cause, and its experiment confirms it") {
  const auto [file, case_name, cause, share, tested] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string, double, bool>(
          {{"blocked-copies", "", "copy-blocked", 0.82, true},
           {"blocked-copies-of-threads", "", "copy-blocked", 0.99, true},
           {"missed-target", "", "time-sliced", 0.75, true},
           {"own-units", "", "compute-saturated", 1.0, true},
           {"pageable-batches", "", "pageable-memory", 0.34, false},
           {"starved", "", "starved", 1.0, true},
           {"built-in", "18", "context-switching", 0.94, true},
           {"built-in", "19", "time-sliced", 0.56, true},
           {"built-in", "20", "memory-saturated", 1.0, true},
           {"built-in", "21", "no-overlap", 0.72, true},
           {"built-in", "24", "host-bound", 1.0, false},
           {"built-in", "25", "link-saturated", 0.92, true},
           {"built-in", "26 resident", "compute-saturated", 0.97, true},
           {"built-in", "26 mapped", "link-saturated", 0.78, true},
           {"models-explained", "28", "time-sliced", 0.82, true},
           {"models-explained", "29", "compute-saturated", 0.86, true},
           {"models-explained", "31", "context-switching", 0.85, true},
           {"decode", "", "memory-saturated", 1.0, true},
           {"models", "27", "host-bound", 0.90, false},
           {"models", "27 x4", "host-bound", 0.75, false},
           {"models", "28 alone", "dependency-bound", 0.67, false},
           {"models", "32", "link-saturated", 0.92, false},
           {"models", "jax", "compute-saturated", 0.69, false},
           {"models", "cupy", "compute-saturated", 0.95, false},
           {"models", "pageable", "pageable-memory", 0.92, false},
           {"models", "chains", "queue-sharing", 0.65, false},
           {"two-models", "time-sliced", "time-sliced", 0.56, false},
           {"two-models", "MPS", "compute-saturated", 0.80, false}}));
  CAPTURE(file, case_name);
  const analysis::finding found = observed_run{file}.main_of(case_name);
  CHECK(name_of(found.kind) == cause);
  CHECK(found.share.value_or(0) == Approx(share).margin(0.01));
  CHECK(found.tested.has_value() == tested);
  CHECK(found.tested.value_or(analysis::experiment_result{}).confirmed == tested);
}

TEST_CASE("a profile's counters give the cause for a tenant that was not run alone") {
  observed_run run{"masked-pair"};
  CHECK(run.main_of("tuned", 1).kind == analysis::finding_kind::unexplained);
  const analysis::profile bert = analysis::profile_in(
      launcher::read_results(source_file("tests/data/mixes/bert-32.profile")).contents);
  run.at("tuned").counters_alone[1] = {1, bert.runs.front().qps,
                                       bert.activity.value_or(device_activity{})};
  CHECK(run.main_of("tuned", 1).kind == analysis::finding_kind::compute_saturated);
}

TEST_CASE("a cause's share is the part of the time that its cure returned") {
  for (const char* case_name : {"19", "21"}) {
    const analysis::finding found = observed_run{"built-in"}.main_of(case_name);
    const double speed_up = found.tested.value_or(analysis::experiment_result{}).ratio.value_or(1);
    CHECK(found.share.value_or(-1) == Approx(1 - (1 / speed_up)).margin(0.03));
  }
}

TEST_CASE("advice for a program that launches too much is concrete") {
  observed_run run{"models"};
  CHECK_THAT(analysis::statement_of(run.main_of("27")).text,
             contains("280 launches a query keep the GPU 9% busy"));
  CHECK_THAT(analysis::advice_text(run.main_of("27").advice),
             contains("Capture them in a CUDA graph"));
  run.at("27").observed[0].kernels *= 10;
  CHECK_THAT(analysis::advice_text(run.main_of("27").advice), contains("fewer CUDA graphs"));
}

TEST_CASE("blame falls on the neighbour whose removal returns the time") {
  const analysis::blame lost = observed_run{"three-models"}.blame_of("", 0);
  CHECK(lost.worst_neighbour() == 1U);
  CHECK(lost.entries.at(0).kind == analysis::finding_kind::time_sliced);
  const auto tested = lost.tested.value_or(analysis::removal_result{});
  CHECK(tested.confirmed);
  CHECK(lost.share_of(1) == Approx(tested.returned).epsilon(0.05));
}

TEST_CASE("a mask is blamed only for what the kernels' sizes account for") {
  const observed_run run{"two-models"};
  const analysis::blame_entry wide = run.blame_of("MPS, 64 units each", 1).entries.at(0);
  CHECK((!wide.neighbour && wide.kind == analysis::finding_kind::compute_saturated));
  CHECK(run.blame_of("MPS, 64 units each", 0).entries.at(0).kind ==
        analysis::finding_kind::unexplained);
}

TEST_CASE("without the evidence, no cause is named") {
  observed_run run{"models-explained"};
  device_conditions& conditions = run.at("29").trials.at(0).conditions.at(0);
  std::string reason;
  SECTION("a card without counters") {
    conditions.activity.reset();
    reason = "no counters";
  }
  SECTION("no ceilings") {
    run.results.runs[0].probes.clear();
    reason = "ceilings were not measured";
  }
  SECTION("a stranger that does most of the work") {
    conditions.foreign_processes = 1;
    run.at("29").observed[0].width = 0.2;
    reason = "Another process";
  }
  CHECK(run.main_of("29").kind == analysis::finding_kind::unexplained);
  CHECK_THAT(analysis::statement_of(run.main_of("29")).text, contains(reason));
}

TEST_CASE("a program's copies and kernels in a row are a cause only where both are long") {
  observed_run run{"models"};
  tenant_observation& seen = run.at("cupy").observed[0];
  const auto has_it = [&] {
    const auto findings = analysis::analyse(run.results).findings.at(run.index_of("cupy"));
    return std::ranges::count(findings, analysis::finding_kind::no_overlap,
                              &analysis::finding::kind) != 0;
  };
  run.at("cupy").trials.at(0).conditions.at(0).activity.reset();
  CHECK_FALSE(has_it());
  seen.busy = seen.uploading = seen.active / 2;
  CHECK(has_it());
}

TEST_CASE("the reader finds in a recorded timeline who had the device") {
  observed_run run{"three-models"};
  const recording recorded{.operations = run.at("").timeline.value_or(timeline{}),
                           .workers = {3, {.complete_until_ns = INT64_MAX}}};
  const auto tenants =
      analysis::read_recording(recorded, {.workers = {{.tenant = 0}, {.tenant = 1}, {.tenant = 2}},
                                          .switch_time = std::chrono::microseconds{152}});
  // The kernels' own spans overlap, but one process runs at a time.
  CHECK(tenants[0].busy + tenants[1].busy + tenants[2].busy == Approx(0.83).margin(0.1));
  const observed_delay worst = std::ranges::max(tenants[0].delays, {}, &observed_delay::time);
  CHECK(worst.tenant == 1);
  CHECK(worst.kind == delay_kind::turn);
}

}  // namespace

}  // namespace cotenant::testing
