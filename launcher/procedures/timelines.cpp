#include <fmt/format.h>

#include "analysis/statistics/occupancy.hpp"
#include "analysis/statistics/summary.hpp"
#include "launcher/endings.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "launcher/procedures/procedures.hpp"
#include "launcher/storage/records.hpp"
#include "launcher/supervision/window_run.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {
namespace {

using namespace std::chrono_literals;

/// The point's scenario, with a window of about 40 of the slowest tenant's queries.
model::scenario with_short_window(const analysis::point_summary& summary) {
  double slowest_ms = 0;
  for (const analysis::tenant_summary& each : summary.tenants) {
    const double gap_ms = each.offered_qps > 0.0 ? 1e3 / each.offered_qps.value_or(1) : 0;
    slowest_ms = std::max({slowest_ms, each.latency.mean_ms().value_or(1e3), gap_ms});
  }
  model::scenario scenario = workloads::as_run(*summary.source);
  scenario.common.duration = std::clamp<nanoseconds>(from_seconds(40 * slowest_ms / 1e3), 5ms, 5s);
  scenario.common.warmup = std::min<nanoseconds>(scenario.common.warmup, 100ms);
  for (tenant& each : scenario.tenants) {
    each.settings.start_delay = {};
  }
  return scenario;
}

/// Times cotenant's own workers with events, where the observer cannot see them.
timeline timed_trial(worker_launcher& launcher, const analysis::point_summary& summary) {
  for (const model::settings& each : summary.source->scenario.all_settings()) {
    if (const auto obstacle = workloads::query_of(each).obstacle_to_timeline) {
      throw trial_failure(observation_problem(*summary.source).value_or(*obstacle));
    }
  }
  const model::scenario scenario = with_short_window(summary);
  const launch_plan plan = launcher.planner().plan(
      launcher.planner().place(scenario, trial_seed(scenario.common.seed, 0)),
      worker_role::timeline);
  std::vector<std::vector<activity>> recorded;
  bool exact = true;
  launcher.run(plan, [&](worker_processes& workers) {
    window_run{workers, all_slots(plan), plan}.close();
    dismiss(workers);
    for (std::size_t index = 0; index < plan.workers.size(); ++index) {
      timeline own;
      workers.read_report(index, [&](const json& report) { report.get_to(own); });
      exact &= own.exact;
      recorded.push_back(std::move(own.activities));
    }
  });
  return analysis::common_stretch(recorded, exact);
}

}  // namespace

void check_timelines(const results& planned) {
  // More timelines than this are of no use in one viewer.
  constexpr std::ptrdiff_t most_points = 16;
  const auto count = std::ranges::count(planned.points, point_role::main, &point::role);
  require(count <= most_points,
          fmt::format("trace: this command has {} points; allowed: up to {}", count, most_points));
  for (const point& each : planned.points) {
    for (const model::settings& one : each.scenario.all_settings()) {
      require(!one.is_predicted() || one.backend != backend_kind::host,
              "trace: a profile from the host has no kernels or copies to show");
      const auto obstacle = workloads::query_of(one).obstacle_to_timeline;
      if (obstacle && !each.refusal && !one.is_predicted() && !is_observed(one)) {
        throw input_error(fmt::format("trace: {}, and the observer is not at hand: {}", *obstacle,
                                      obstacle_to_injection(one).value_or("observe is off")));
      }
    }
  }
}

bool record_timelines(const run_context& context) {
  const results& so_far = context.results();
  bool all_recorded = true;
  for (std::size_t index = 0; index < so_far.points.size(); ++index) {
    const point& each = so_far.points[index];
    const analysis::point_summary summary = analysis::summarise(each, so_far.machine_of(each));
    if (each.role != point_role::main || each.timeline || !summary.measured() ||
        summary.is_predicted()) {
      continue;
    }
    if (std::ranges::all_of(each.scenario.all_settings(), is_observed) &&
        !observation_problem(each)) {
      observe_afresh(context, index);  // a resumed run may have kept no timeline
    }
    if (each.timeline) {
      continue;
    }
    std::optional<timeline> recorded;
    try {
      recorded = timed_trial(context.launcher, summary);
    } catch (const std::runtime_error& error) {
      complain("the traced trial failed: {}", error.what());
      all_recorded = false;
    }
    if (recorded) {
      context.journal.add(timeline_record(index, *recorded));
    }
  }
  return all_recorded;
}

}  // namespace cotenant::launcher
