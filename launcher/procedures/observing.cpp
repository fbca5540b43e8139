#include <algorithm>
#include <iterator>

#include "analysis/observation/recorded_queries.hpp"
#include "analysis/search/highest_rate.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "launcher/procedures/procedures.hpp"
#include "launcher/storage/records.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {

namespace {

using namespace std::chrono_literals;

/// The mean time between two queries of the slowest worker that counts them.
nanoseconds slowest_period(const auto& workers, auto counts, auto queries, double window_s) {
  double fewest = HUGE_VAL;
  for (const auto& each : workers) {
    if (std::invoke(counts, each)) {
      fewest = std::min(fewest, std::invoke(queries, each));
    }
  }
  return from_seconds(window_s / std::max(fewest, 1.0));
}

analysis::recording_setup setup_of(const run_context& context, const model::job& job,
                                   const observed_window& seen) {
  // A tenant on the host may come first.
  std::size_t on_gpu = 0;
  while (on_gpu + 1 < job.workers.size() && job.settings_of(on_gpu).backend != backend_kind::cuda) {
    ++on_gpu;
  }
  const device_probe probe =
      context.results().runs.front().probe_of(context.launcher.devices().device(
          job.settings_of(on_gpu).backend, job.workers[on_gpu].device));
  analysis::recording_setup setup{.sharing = job.scenario.common.sharing,
                                  .switch_time = from_seconds(probe.switch_us.value_or(0) / 1e6)};
  setup.timeslice = probe.timeslice_us ? from_seconds(*probe.timeslice_us / 1e6) : setup.timeslice;
  for (std::size_t index = 0; const placement& each : job.workers) {
    const bool on_cuda = job.settings_of(index).backend == backend_kind::cuda;
    const bool counts = each.rank < workloads::counting_workers(job.settings_of(index));
    setup.workers.push_back(
        {.tenant = static_cast<std::size_t>(each.tenant),
         .device = on_cuda ? each.device : -1,
         .units = std::max(
             each.units.empty() ? each.units_asked : static_cast<int>(each.units.size()), 1),
         .queries = seen.queries[counts ? index : index - static_cast<std::size_t>(each.rank)],
         .counts_queries = counts});
    ++index;
  }
  return setup;
}

}  // namespace

bool lacks_observation(const point& planned) {
  return (planned.role == point_role::main || planned.role == point_role::alone) &&
         planned.observed.empty() && planned.scenario.common.observe == observe_mode::on &&
         std::ranges::any_of(planned.scenario.tenants, [](const tenant& each) {
           return each.settings.backend == backend_kind::cuda;
         });
}

std::optional<std::string> observation_problem(const point& measured) {
  for (std::size_t tenant = 0; tenant < measured.observed.size(); ++tenant) {
    if (measured.observed[tenant].problem &&
        measured.scenario.tenants[tenant].settings.backend == backend_kind::cuda) {
      return measured.observed[tenant].problem;
    }
  }
  return std::nullopt;
}

trial_request observed_plan(const point& planned, const trial& counted) {
  constexpr int wanted_queries = 60;

  model::scenario scenario = analysis::as_run_in(workloads::settled(planned), counted);
  scenario_settings& common = scenario.common;
  const nanoseconds shortest =
      workloads::any_workload(scenario, &workloads::workload_traits::unmodified) ? 1s : 300ms;
  common.duration =
      workloads::has_open_ended_window(scenario)
          ? std::min<nanoseconds>(planned.scenario.common.duration, 5s)
          : std::clamp<nanoseconds>(
                wanted_queries * slowest_period(counted.workers, &worker_result::counts_queries,
                                                &worker_result::queries, counted.window_s),
                shortest, std::clamp<nanoseconds>(common.duration, shortest, 5s));
  // Overlapping queries reach a steady number only after the first has ended, so warm up that long.
  double warm_up_ms = 100;
  for (const worker_result& worker : counted.workers) {
    tenant_settings& settings = scenario.tenants[static_cast<std::size_t>(worker.tenant)].settings;
    settings.start_delay = {};
    if (workloads::traits_of(settings).overlaps_queries) {
      warm_up_ms = std::max(warm_up_ms, worker.latency.mean_ms().value_or(0));
    }
  }
  common.warmup = std::min<nanoseconds>(common.warmup, from_seconds(warm_up_ms / 1e3));
  return {.scenario = scenario,
          .repeat = counted.repeat,
          .seed = counted.seed.value_or(0),
          .label = "observed window"};
}

void observe_point(const run_context& context, trial_runner& runner, std::size_t index,
                   const trial_request& plan) {
  constexpr int timeline_queries = 40;
  const observed_window seen = runner.observe(plan);
  std::vector<tenant_observation> tenants = seen.tenants;
  analysis::recording_setup setup;
  if (!seen.queries.empty()) {
    setup = setup_of(context, context.launcher.planner().place(plan.scenario), seen);
    const auto read = analysis::read_recording(seen.recording, setup);
    for (std::size_t number = 0; number < tenants.size(); ++number) {
      if (!tenants[number].problem && tenants[number].used_cuda) {
        tenants[number] = read[number];
      }
    }
  }
  context.journal.add(observation_record(index, tenants));
  if (context.results().runs.front().is_profile && !seen.queries.empty() &&
      !plan.scenario.tenants.front().settings.paced() && !tenants.front().problem) {
    context.journal.add(queries_record(
        index, analysis::cut_into_queries(seen.recording, seen.queries.front(),
                                          workloads::has_open_ended_window(plan.scenario))));
  }
  if (context.keeps_timelines && context.results().points[index].role == point_role::main &&
      std::ranges::none_of(
          tenants, [](const tenant_observation& each) { return each.problem.has_value(); })) {
    const nanoseconds length =
        timeline_queries *
        slowest_period(
            setup.workers, &analysis::recorded_worker::counts_queries,
            [](const analysis::recorded_worker& each) { return each.queries.count; },
            to_seconds(nanoseconds{seen.recording.operations.length_ns}));
    context.journal.add(timeline_record(
        index, analysis::start_of(seen.recording, std::max<nanoseconds>(length, 5ms))));
  }
}

void observe_afresh(const run_context& context, std::size_t index) {
  const point& planned = context.results().points[index];
  const auto counted =
      std::ranges::find_if(planned.trials, [](const trial& each) { return !each.error; });
  if (counted == planned.trials.end() || planned.standing_failure() != nullptr) {
    return;
  }
  const auto settings = planned.scenario.all_settings();
  if (std::ranges::none_of(settings, is_observed)) {
    std::vector<tenant_observation> tenants;
    std::ranges::transform(settings, std::back_inserter(tenants), [](const model::settings& each) {
      return tenant_observation{.problem = obstacle_to_injection(each)};
    });
    context.journal.add(observation_record(index, tenants));
    return;
  }
  trial_runner runner{context.launcher};
  observe_point(context, runner, index, observed_plan(planned, *counted));
  runner.finish();
}

}  // namespace cotenant::launcher
