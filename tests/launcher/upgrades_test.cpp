// Records in the forms of earlier releases.

#include <string>

#include "analysis/report/report.hpp"
#include "analysis/report/wording/wording.hpp"
#include "analysis/runs/joining/merge.hpp"
#include "launcher/storage/records.hpp"
#include "model/support/json.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::testing {
namespace {

/// A file with one point, which lacks these settings.
results file_with(const std::string& flags, const std::vector<std::string>& lacking = {}) {
  const results planned = plan_from(flags);
  json record = launcher::point_record(0, planned.points.front());
  for (const std::string& name : lacking) {
    record["tenants"][0]["settings"].erase(name);
  }
  results file;
  launcher::apply_record(file, launcher::header_record(planned.runs.front()));
  launcher::apply_record(file, record);
  return file;
}

/// As the first release stored it: the rate, and then trials without a search or a seed.
results searched_once(double rate, const std::string& id) {
  results file = file_with("--rate max --slo-p99 1s");
  file.runs.front().id = id;
  launcher::apply_record(file, launcher::rate_record(0, rate));
  for (int repeat = 0; repeat < 3; ++repeat) {
    json record = launcher::trial_record(0, trial_of(file.points[0].scenario, repeat, 200));
    record.erase("seed");
    record.erase("rate_search");
    launcher::apply_record(file, record);
  }
  return file;
}

TEST_CASE("results from before a setting existed say how they were run") {
  const auto value = [](const results& file, const char* name) {
    return workloads::setting_named(name).display(file.points[0].scenario.settings_of(0));
  };
  const results old = file_with("-- serve", {"observe", "reuse", "start"});
  CHECK(value(old, "observe") == "off");
  CHECK(value(old, "reuse") == "none");
  CHECK(value(old, "start") == "together");
  CHECK(value(file_with("-- serve"), "reuse") == "windows");
}

TEST_CASE("one search for all repeats gives its rate, and no interval") {
  const results file = searched_once(200, "a");
  const analysis::tenant_summary figures = analysis::analyse(file).points.at(0).tenants.at(0);
  CHECK(figures.max_rate == 200);
  CHECK_FALSE(figures.max_rate_ci95);
  CHECK(file.points[0].trials[1].seed == trial_seed(1, 1));
}

TEST_CASE("such searches are one sample each when runs are compared") {
  const results paired = analysis::pair_results({searched_once(199, "a"), searched_once(201, "b")},
                                                {searched_once(299, "c"), searched_once(301, "d")},
                                                std::nullopt, default_margin);
  const analysis::comparison compared = analysis::analyse(paired).comparisons.at(0);
  CHECK(compared.ratio.value_or(0) == Approx(1.5));
  CHECK(compared.ratio_ci95.value_or(analysis::interval{}).half_width() > 0.02);
}

TEST_CASE("skipped steps that were stored as sentences keep their words") {
  results file = file_with("--size 4Ki");
  launcher::apply_record(file, parse_json(R"({"type": "search", "skipped": ["Nothing helped."]})"));
  const auto steps = file.runs.front().search.value_or(search_account{}).skipped_steps;
  REQUIRE(steps.size() == 1);
  CHECK(analysis::text_of(steps[0]) == "Nothing helped.");
}

}  // namespace
}  // namespace cotenant::testing
