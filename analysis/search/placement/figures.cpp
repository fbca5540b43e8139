#include "analysis/search/placement/figures.hpp"

#include <algorithm>
#include <ranges>

#include "analysis/lists.hpp"
#include "analysis/runs/choosing/rating.hpp"

namespace cotenant::analysis {
namespace {

constexpr double most_strain = 1000;

/// The most queries a second that one replica has served, with any number at once.
double top_qps(const profile& program) {
  return std::ranges::max_element(program.runs, {}, &profiled_run::qps)->qps;
}

/// The time for which one query keeps the whole device busy.
double busy_s(const profile& program) {
  const profiled_run& alone = program.runs.front();
  const double busy = program.device().backend == backend_kind::host
                          ? alone.cores / program.device().units
                          : program.activity.value_or(device_activity{}).sm_active.value_or(1);
  return std::min(busy / alone.qps, 1 / top_qps(program));
}

std::optional<double> kernels_per_query(const profile& program) {
  const std::vector<recorded_query>& queries = program.runs.front().queries;
  const double kernels = sum_of(queries, [](const recorded_query& each) {
    return std::ranges::count_if(each.operations, &activity::is_kernel);
  });
  return kernels > 0 ? std::optional{kernels / sum_of(queries, &recorded_query::worth)}
                     : std::nullopt;
}

seat_figures seat_figures_of(const point_summary& summary, std::size_t tenant,
                             const profile& program) {
  const tenant_summary& stats = summary.tenants[tenant];
  const tenant_settings& settings = summary.scenario().tenants[tenant].settings;
  const double rate = settings.fixed_rate().value_or(0);
  seat_figures own{
      .meets = meets_needs(summary, tenant) == true && (settings.paced() || !stats.starved),
      .utilisation = stats.utilisation.value_or(rate / settings.procs / top_qps(program)),
      .qps = stats.mean_qps(),
      .served_share =
          stats.offered_qps > 0.0 ? stats.mean_qps() / stats.offered_qps.value_or(1) : 1,
      .cores = stats.cpu_cores_used.value_or(0),
      .load = (settings.paced() ? rate : stats.mean_qps()) * busy_s(program),
      .alone_ms = program.runs.front().period_ns() / 1e6,
      .kernels_per_query = kernels_per_query(program)};
  if (stats.targets.empty()) {
    // A service has to keep up, which is like a target of ten times a query's own time.
    own.strain = own.likely_strain = 0.1 / std::max(1 - own.utilisation, 0.01);
    own.strain = own.meets ? std::min(own.strain, 1.0) : own.strain;
  }
  for (const target_verdict& each : stats.targets | std::views::values) {
    const double likely = std::min(each.strain.value_or(0), most_strain);
    own.likely_strain = std::max(own.likely_strain, likely);
    own.strain = std::max(
        own.strain, each.figure != nullptr ? likely : std::min(each.strain_bound, most_strain));
  }
  if (meets_needs(summary, tenant) == false) {
    own.likely_strain = std::max(own.likely_strain, 1.01);
    own.strain = std::max(own.strain, own.likely_strain);
  }
  return own;
}

}  // namespace

gpu_figures gpu_figures_of(const point_summary& summary, std::span<const profile* const> profiles) {
  gpu_figures figures{.window_s = summary.measured_s()};
  for (std::size_t tenant = 0; tenant < profiles.size(); ++tenant) {
    const profile& program = *profiles[tenant];
    figures.seats.push_back(seat_figures_of(summary, tenant, program));
    // The counters are of one query at a time, and a server that batches does less for each.
    const double alone_qps = program.runs.front().qps;
    const double speed = top_qps(program) < 1.5 * alone_qps
                             ? summary.settings(tenant).fixed_rate().value_or(0) / top_qps(program)
                             : 0;
    const device_activity alone = program.activity.value_or(device_activity{});
    figures.demands[0] += speed * alone.dram_active.value_or(0);
    figures.demands[1] += speed * alone.tensor_active.value_or(0);
    figures.demands[2] += speed * alone.arithmetic_active.value_or(0);
  }
  return figures;
}

std::optional<gpu_figures> as_clear_miss(gpu_figures glance) {
  constexpr double usual_range = 1.4;
  constexpr double beyond_chance = 1.3;
  if (std::ranges::none_of(glance.seats, [](const seat_figures& each) {
        return (each.strain < most_strain ? each.strain : each.likely_strain) > beyond_chance;
      })) {
    return std::nullopt;
  }
  // So few queries leave a range without an end, which would teach the search nothing.
  for (seat_figures& each : glance.seats) {
    each.strain = std::min(each.strain, usual_range * each.likely_strain);
  }
  return glance;
}

}  // namespace cotenant::analysis
