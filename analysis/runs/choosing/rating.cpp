#include "analysis/runs/choosing/rating.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <tuple>

namespace cotenant::analysis {
namespace {

/// How many times as much measuring would show every target met, if these windows were lucky by
/// half of their interval.
double evidence_if_lucky(const tenant_summary& stats) {
  double factor = stats.evidence_needed() > 1 ? stats.evidence_needed() : 0;
  for (const target_verdict& each : stats.targets | std::views::values) {
    if (const auto spread = each.spread()) {
      const double room = -std::log(each.strain.value_or(1)) - (*spread / 2);
      factor = std::max(factor, room > 0 ? std::pow(*spread / room, 2) : HUGE_VAL);
    }
  }
  return factor;
}

tenant_rating rating_of_tenant(const point_summary& summary, std::size_t tenant) {
  const tenant_summary& stats = summary.tenants[tenant];
  const tenant_settings& settings = summary.scenario().tenants[tenant].settings;
  tenant_rating result{
      .speed = stats.mean_speed(),
      .seconds_to_decide =
          settings.has_latency_target() ? evidence_if_lucky(stats) * summary.measured_s() : 0,
      .may_fall_behind = settings.paced() && !settings.idle() && stats.keeps_up != true,
      .qps = stats.mean_qps(),
      .utilisation = stats.utilisation,
      .service_ms = stats.service_ms};
  for (const target_verdict& each : stats.targets | std::views::values) {
    result.strain = std::max(result.strain, each.strain);
  }
  if (const tenant_observation* const seen = summary.observed(tenant);
      seen != nullptr && seen->used_cuda && seen->qps > 0) {
    result.kernel_ms = 1e3 * seen->busy / seen->qps;
    result.width = seen->width;
  }
  if (!stats.falls_behind()) {
    const bool tail_counts =
        (settings.paced() && !settings.idle()) || settings.has_latency_target();
    const bool misses = stats.target_met == false || (!stats.target_met && result.strain > 1.0) ||
                        result.may_fall_behind ||
                        (tail_counts && (stats.latency.count() == 0 || stats.starved));
    result.level = misses ? attainment::off_target : attainment::on_target;
  }
  return result;
}

double merit_of_one(const rating& rated, const model::settings& settings, tuning_goal goal) {
  const tenant_rating& only = rated.tenants.front();
  // Under overload a latency says more of the window's length than of the settings.
  if (only.level == attainment::overloaded) {
    return only.speed;
  }
  if (!only.meets() && only.strain) {
    return 1 / *only.strain;
  }
  return settings.paced() || goal == tuning_goal::p99 ? 1 / rated.p99_ms.value_or(HUGE_VAL)
                                                      : only.speed;
}

double merit_of_several(const rating& rated, const point_summary& summary, tuning_goal goal) {
  const std::size_t neediest = neediest_tenant(rated);
  const tenant_summary& stats = summary.tenants[neediest];
  if (rated.level == attainment::overloaded) {
    return rated.tenants[neediest].speed / std::max(stats.offered_qps.value_or(1), 1e-9);
  }
  const double left = joint_speed(rated, beneficiaries_of(summary.scenario()));
  if (rated.meets() && left > 0 && goal != tuning_goal::p99) {
    return left;
  }
  return 1 / rated.tenants[neediest].strain.value_or(stats.p99_ms().value_or(HUGE_VAL));
}

}  // namespace

void rating::count_as_missing(std::size_t tenant) {
  tenants[tenant].level = attainment::off_target;
  if (meets()) {
    level = attainment::off_target;
    merit = 1 / tenants[tenant].strain.value_or(1);
  }
}

std::optional<rating> rating_of(const point_summary& summary, tuning_goal goal) {
  if (std::ranges::none_of(summary.tenants,
                           [](const tenant_summary& each) { return each.qps.has_value(); })) {
    return std::nullopt;
  }
  rating result{.level = attainment::on_target};
  for (std::size_t tenant = 0; tenant < summary.tenants.size(); ++tenant) {
    result.level = std::min(result.level,
                            result.tenants.emplace_back(rating_of_tenant(summary, tenant)).level);
  }
  const tenant_summary& neediest = summary.tenants[neediest_tenant(result)];
  result.qps = neediest.mean_qps();
  result.p99_ms = neediest.p99_ms();
  if (const auto own = neediest.total_score()) {
    result.own_score = own->mean;
  }
  result.merit = summary.tenants.size() == 1 ? merit_of_one(result, summary.settings(), goal)
                                             : merit_of_several(result, summary, goal);
  if (goal == tuning_goal::fewest && result.meets()) {
    // The strain is at most 1 here, so it only decides between equal numbers of workers.
    result.merit = 1 / (summary.scenario().worker_count() +
                        (result.tenants[neediest_tenant(result)].strain.value_or(0) / 2));
  }
  return result;
}

std::optional<bool> meets_needs(const point_summary& summary, std::size_t tenant) {
  const tenant_summary& stats = summary.tenants[tenant];
  const tenant_settings& settings = summary.scenario().tenants[tenant].settings;
  const bool has_rate = settings.paced() && !settings.idle();
  // A target's verdict has weighed the errors already.
  const bool falls_behind =
      settings.has_latency_target() ? stats.overloaded() : stats.falls_behind();
  if (falls_behind || stats.target_met == false || (has_rate && stats.starved)) {
    return false;
  }
  const bool is_open =
      (settings.has_target() && !stats.target_met) || (has_rate && !stats.keeps_up);
  return is_open ? std::nullopt : std::optional{true};
}

std::optional<bool> meets_needs(const point_summary& summary) {
  std::optional<bool> all = rating_of(summary).has_value();
  for (std::size_t tenant = 0; all != false && tenant < summary.tenants.size(); ++tenant) {
    all = both_hold(all, meets_needs(summary, tenant));
  }
  return all;
}

std::vector<std::size_t> beneficiaries_of(const model::scenario& scenario) {
  std::vector<std::size_t> closed;
  std::vector<std::size_t> without_target;
  for (std::size_t index = 0; index < scenario.tenants.size(); ++index) {
    if (const tenant_settings& settings = scenario.tenants[index].settings; !settings.paced()) {
      (settings.has_target() ? closed : without_target).push_back(index);
    }
  }
  return without_target.empty() ? closed : without_target;
}

double joint_speed(const rating& rated, const std::vector<std::size_t>& tenants) {
  double logarithms = 0;
  for (const std::size_t tenant : tenants) {
    // A starved tenant counts as very slow. At 0 it would make all points equal.
    logarithms += std::log(std::max(rated.tenants[tenant].speed, 1e-9));
  }
  const bool any_speed = std::ranges::any_of(
      tenants, [&](std::size_t tenant) { return rated.tenants[tenant].speed > 0; });
  return any_speed ? std::exp(logarithms / static_cast<double>(tenants.size())) : 0;
}

std::size_t neediest_tenant(const rating& rated) {
  const auto found = std::ranges::min_element(rated.tenants, {}, [](const tenant_rating& each) {
    return std::tuple{each.level, -each.strain.value_or(0), -each.utilisation.value_or(0)};
  });
  return static_cast<std::size_t>(found - rated.tenants.begin());
}

}  // namespace cotenant::analysis
