#include <algorithm>
#include <cmath>
#include <optional>

#include "analysis/causes/diagnosis.hpp"

namespace cotenant::analysis {

namespace {

struct arms {
  const tenant_summary* before = nullptr;
  const tenant_summary* after = nullptr;
};

/// Null until both arms have figures. The treated arm may lack a tenant, so it is found by name.
std::optional<arms> arms_of(const experiment& test, std::span<const point_summary> points) {
  const point_summary& control = points[test.control];
  const point_summary& treated = points[test.treated];
  const auto own = treated.scenario().tenant_named(control.scenario().tenants[test.tenant].name);
  if (!control.measured() || !treated.measured() || !own) {
    return std::nullopt;
  }
  return arms{&control.tenants[test.tenant], &treated.tenants[*own]};
}

bool confirms(const experiment& test, double ratio, const interval& range) {
  if (test.expects_no_change) {
    const double least = std::min(test.expected_ratio, 1 / test.expected_ratio);
    // The interval has to rule out the halving or doubling that the other cause would give.
    return ratio >= least && ratio <= 1 / least && range.low > 0.55 && range.high < 1.8;
  }
  return test.expected_ratio > 1 ? ratio >= test.expected_ratio && range.low > 1
                                 : ratio <= test.expected_ratio && range.high < 1;
}

std::optional<experiment_result> result_of(const experiment& test, const arms& both) {
  const tenant_summary& before = *both.before;
  const tenant_summary& after = *both.after;
  // At a rate that is kept up with, only the latency can change.
  const bool by_latency =
      before.offered_qps && !before.p99_is_lower_bound() && !after.p99_is_lower_bound();
  experiment_result shown{.change = test.change,
                          .by_p99 = by_latency,
                          .treated_qps = after.mean_qps(),
                          .expected_no_change = test.expects_no_change};
  if (before.mean_qps() <= 0) {
    shown.confirmed = shown.treated_qps > 0 && !after.starved;
    return shown;
  }
  const auto estimates = by_latency ? after.p99_samples.against(before.p99_samples)
                                    : before.speeds().against(after.speeds());
  if (!estimates || estimates->first.mean <= 0) {
    return std::nullopt;
  }
  shown.ratio = estimates->second.mean / estimates->first.mean;
  shown.ratio_ci95 = ratio_interval(estimates->first, estimates->second, 1);
  if (!shown.ratio_ci95) {
    return std::nullopt;
  }
  // Curing or causing an overload decides the experiment, however little the QPS changes.
  const bool decisive = before.overloaded() != after.overloaded() && !test.expects_no_change &&
                        before.overloaded() == (test.expected_ratio > 1);
  shown.confirmed = decisive || confirms(test, *shown.ratio, *shown.ratio_ci95);
  return shown;
}

}  // namespace

void add_experiment_result(finding& found, const point& measured,
                           std::span<const point_summary> points) {
  const auto is_about_it = [&](const auto& record) {
    return record.kind == name_of(found.kind) && record.tenant == found.tenant;
  };
  for (const untested_finding& each : measured.untested) {
    if (is_about_it(each)) {
      found.untested = untested_reason{each.reason};
    }
  }
  for (const experiment& test : measured.experiments) {
    if (!is_about_it(test)) {
      continue;
    }
    const auto both = arms_of(test, points);
    found.tested = both ? result_of(test, *both) : std::nullopt;
    found.untested.reset();
    for (const std::size_t arm : {test.control, test.treated}) {
      if (points[arm].status == point_status::failed) {
        found.untested = untested_reason{points[arm].reason.value_or(""), test.change};
      }
    }
  }
}

void add_removal_result(blame& lost, const point& measured, const tenant_evidence& load,
                        std::span<const point_summary> points) {
  constexpr double tolerance = 0.2;
  for (const experiment& test : measured.experiments) {
    const auto both =
        test.kind == removal_experiment && test.tenant == load.index && !lost.entries.empty()
            ? arms_of(test, points)
            : std::nullopt;
    if (!both) {
      continue;
    }
    const auto& tenants = measured.scenario.tenants;
    const auto removed = std::ranges::find_if(tenants, [&](const tenant& each) {
      return !points[test.treated].scenario().tenant_named(each.name);
    });
    const auto alone = query_time_ms(*load.alone);
    const auto before = time_in_company_ms(load, *both->before);
    const auto after = time_in_company_ms(load, *both->after);
    if (removed != tenants.end() && before && after && alone && *before > *alone &&
        !both->before->p99_is_lower_bound()) {
      const auto neighbour = static_cast<std::size_t>(removed - tenants.begin());
      const double returned = std::clamp((*before - *after) / (*before - *alone), 0.0, 1.0);
      lost.tested = {.neighbour = neighbour,
                     .returned = returned,
                     .confirmed = std::abs(returned - lost.share_of(neighbour)) <=
                                  tolerance * lost.share_of(neighbour)};
    }
  }
}

}  // namespace cotenant::analysis
