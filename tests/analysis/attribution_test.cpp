#include "analysis/causes/attribution.hpp"

#include <optional>
#include <string>
#include <vector>

#include "analysis/report/report.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

using analysis::finding_kind;

/// Three tenants in closed loops. The first has 1,000 QPS alone, where its kernels run all the
/// time.
struct company {
  explicit company(const std::vector<double>& qps,
                   const std::string& others = "--tenant name=b --tenant name=c")
      : results(plan_from("--backend cuda --tenant name=a " + others)) {
    add_baselines(results);
    for (point& each : results.points) {
      std::vector<double> totals =
          each.role == point_role::main ? qps : std::vector{999.0, 1000.0, 1001.0};
      for (double& total : totals) {
        total *= each.scenario.worker_count();
      }
      add_trials(each, totals);
      each.observed.assign(each.scenario.tenants.size(),
                           {.used_cuda = true, .qps = 1000, .busy = 1, .width = 1});
    }
  }

  /// In company it completes 250 queries in the observed second, and waits as listed.
  void observe(std::vector<observed_delay> delays, double busy = 0.25) {
    tenant_observation& seen = results.points.front().observed.front();
    seen.qps = 250;
    seen.busy = busy;
    seen.delays = std::move(delays);
  }

  [[nodiscard]] analysis::blame blame() const {
    return analysis::analyse(results).blames.at(0).at(0);
  }

  model::results results;
};

observed_delay delay(std::size_t tenant, delay_kind kind, double time) {
  observed_delay made;
  made.tenant = tenant;
  made.kind = kind;
  made.time = time;
  return made;
}

TEST_CASE("lost time is divided as the observed delays were") {
  company run{{249, 250, 251}};
  run.observe({delay(1, delay_kind::turn, 0.45), delay(2, delay_kind::copy, 0.225),
               delay(1, delay_kind::switching, 0.075)});
  const analysis::blame lost = run.blame();
  CHECK(lost.lost_ms.value_or(0) == Approx(3));
  CHECK(lost.lost_share == Approx(0.75));
  REQUIRE(lost.entries.size() == 3);
  CHECK((lost.entries[0].kind == finding_kind::time_sliced && lost.entries[0].neighbour == 1U));
  CHECK(lost.entries[0].share == Approx(0.6));
  CHECK((lost.entries[1].kind == finding_kind::copy_blocked && lost.entries[1].neighbour == 2U));
  CHECK(lost.share_of(1) == Approx(0.7));
  CHECK(lost.worst_neighbour() == 1U);
}

TEST_CASE("a loss that no delay accounts for is unexplained, and is blamed on nobody") {
  company run{{249, 250, 251}};
  run.observe({delay(2, delay_kind::turn, 0.25), delay(0, delay_kind::turn, 0.3)});
  const analysis::blame lost = run.blame();
  CHECK((lost.entries.at(0).kind == finding_kind::unexplained && !lost.entries.at(0).neighbour));
  CHECK(lost.entries.at(0).share == Approx(2.0 / 3));
  CHECK(lost.share_of(2) == Approx(1.0 / 3));
  CHECK(lost.share_of(0) == 0);
}

TEST_CASE("longer kernels are blamed on the neighbours whose kernels ran beside them") {
  company run{{249, 250, 251}};
  for (trial& each : run.results.points.front().trials) {
    each.workers[0].cus.shared = true;
  }
  run.observe(
      {delay(1, delay_kind::kernel_overlap, 0.2), delay(2, delay_kind::kernel_overlap, 0.8)}, 1);
  const analysis::blame lost = run.blame();
  CHECK(lost.entries.at(0).kind == finding_kind::compute_saturated);
  CHECK(lost.share_of(2) == Approx(0.8));
  CHECK(lost.share_of(1) == Approx(0.2));
}

TEST_CASE("wide kernels on a quarter of the units lose their time to the mask") {
  company run{{249, 250, 251}};
  for (trial& each : run.results.points.front().trials) {
    each.workers[0].cus.granted = 33;
  }
  run.observe({}, 1);
  const analysis::blame lost = run.blame();
  REQUIRE(lost.entries.size() == 1);
  CHECK((lost.entries[0].kind == finding_kind::compute_saturated && !lost.entries[0].neighbour));
  CHECK(lost.explains_any());
}

TEST_CASE("a loss that is small, or within the noise, is not attributed") {
  CHECK(company{{949, 950, 951}}.blame().entries.empty());
  CHECK(company{{400, 800, 1200}}.blame().entries.empty());
  CHECK_FALSE(company{{799, 800, 801}}.blame().entries.empty());
}

TEST_CASE("without an observation, only a lone neighbour can be blamed") {
  const auto blamed = [](const std::string& others) {
    company run{{249, 250, 251}, others};
    run.results.points.front().observed.clear();
    return run.blame().worst_neighbour();
  };
  CHECK(blamed("--tenant name=b") == 1U);
  CHECK_FALSE(blamed("--tenant name=b --tenant name=c"));
}

}  // namespace
}  // namespace cotenant::testing
