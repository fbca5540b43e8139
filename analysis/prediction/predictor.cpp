#include "analysis/prediction/predictor.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/prediction/coverage.hpp"
#include "analysis/prediction/trust.hpp"
#include "analysis/verdicts/percentiles.hpp"
#include "model/support/error.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {
namespace {

/// The time for which a mix is simulated unless `duration` says: what a number of events buys,
/// within what the slowest tenant needs for its figures.
window_plan window_for(const mix_plan& mix, const model::scenario& scenario, double effort) {
  constexpr double usual_events = 1.4e6;
  constexpr double most_events = 5e7;
  constexpr double recorded_events = 6e4;
  constexpr double plenty_of_queries = 10'000;

  // Each worker is taken to get an equal part of the machine.
  const auto sharers = static_cast<double>(mix.workers.size());
  double events_per_ns = 1e-9;
  double least_ns = 1e6;
  double plenty_ns = 0;
  for (const worker_plan& each : mix.workers) {
    const tenant_settings& settings = scenario.tenants[each.tenant].settings;
    const double own_per_ns = each.setup.lanes / each.behaviour->mean_ns / sharers;
    const double per_ns =
        each.contract.rate ? *each.contract.rate / 1e9 / settings.procs : own_per_ns;
    const auto steps = static_cast<double>(each.behaviour->recipes.front().steps.steps.size());
    events_per_ns += std::min(per_ns, own_per_ns * sharers) * (4 + (2.5 * steps));
    if (per_ns > 0) {
      least_ns = std::max(least_ns, least_queries_of(settings) / settings.procs / per_ns);
      plenty_ns = std::max(plenty_ns, plenty_of_queries / settings.procs / per_ns);
    }
  }
  const scenario_settings& asked = scenario.common;
  const bool is_free = asked.duration.grows;
  const double length_ns =
      is_free ? std::min(
                    {effort * std::max(std::min(usual_events / events_per_ns, plenty_ns), least_ns),
                     most_events / events_per_ns, ns_of(std::chrono::days{30})})
              : ns_of(asked.duration);
  return {.warmup = is_free ? from_seconds(length_ns / 2e10) : nanoseconds{asked.warmup},
          .length = from_seconds(length_ns / 1e9),
          .recorded = from_seconds(std::min(recorded_events / events_per_ns, length_ns / 2) / 1e9)};
}

/// What a real worker reports of its place, and what follows from its speed.
void describe(worker_result& worker, const placement& where, const model::settings& settings,
              const profile& program, double seconds) {
  device_info device = program.device();
  device.index = where.device;
  const int sms = grant_of(settings, static_cast<int>(where.units.size()), device).sms;
  worker.device = device.label();
  worker.cus = {
      .asked = where.units_asked,
      .granted = sms,
      .shared = where.units_shared,
      .mask = where.units.empty() ? std::nullopt : std::optional{unit_set_text(where.units)}};
  worker.streams = program.worker.streams;
  worker.mps_client = program.has_kernels ? std::optional{settings.under_mps()} : std::nullopt;
  worker.device_memory_bytes = program.worker.device_memory_bytes;
  if (workloads::traits_of(settings).counts_launches) {
    worker.latency = {};
  }
  // A closed loop's score is taken to follow its queries.
  const double speed = worker.queries / (seconds - worker.delay_s) / program.runs.front().qps;
  if (program.worker.score && !settings.paced() && speed > 0) {
    const bool is_time = workloads::query_of(settings).better_score == score_direction::lower;
    worker.score = *program.worker.score * (is_time ? 1 / speed : speed);
    worker.score_unit = program.worker.score_unit;
  }
}

/// A query is taken to add as much to the device's counters as it did alone. Null if a profile has
/// no counters.
std::optional<device_activity> activity_of(const trial& predicted, const std::string& device,
                                           const prediction_request& request) {
  device_activity total;
  for (const worker_result& worker : predicted.workers) {
    const profile& program = *request.profiles[static_cast<std::size_t>(worker.tenant)];
    if (worker.device != device) {
      continue;
    }
    if (!program.activity) {
      return std::nullopt;
    }
    const device_activity alone = program.activity.value_or(device_activity{});
    const double speed = worker.queries / predicted.window_s / program.runs.front().qps;
    const auto add = [&](auto figures, double most) {
      for (const auto figure : figures) {
        if (alone.*figure) {
          total.*figure =
              std::min((total.*figure).value_or(0) + (speed * (alone.*figure).value_or(0)), most);
        }
      }
    };
    using it = device_activity;
    add(std::array{&it::sm_active, &it::tensor_active, &it::arithmetic_active, &it::dram_active},
        1);
    add(std::array{&it::dram_gb_per_s, &it::upload_gb_per_s, &it::download_gb_per_s}, HUGE_VAL);
  }
  return total;
}

std::vector<tenant_observation> observations_of(const simulated_window& outcome,
                                                const trial& predicted, const mix_plan& mix,
                                                const prediction_request& request) {
  recording_setup setup{.sharing = request.job.scenario.common.sharing,
                        .timeslice = from_seconds(mix.card.slice_ns / 1e9),
                        .switch_time = from_seconds(mix.card.switch_ns / 1e9)};
  for (std::size_t index = 0; index < mix.workers.size(); ++index) {
    setup.workers.push_back({.tenant = mix.workers[index].tenant,
                             .device = mix.workers[index].setup.device,
                             .units = predicted.workers[index].cus.granted,
                             .queries = {.count = outcome.workers[index].recorded_queries}});
  }
  std::vector<tenant_observation> tenants = read_recording(outcome.recording, setup);
  for (std::size_t tenant = 0; tenant < tenants.size(); ++tenant) {
    if (request.profiles[tenant]->device().backend == backend_kind::host) {
      tenants[tenant] = {.problem = "kernels are seen only on the CUDA back end"};
    } else if (!request.profiles[tenant]->has_kernels) {
      tenants[tenant] = {.used_cuda = false};
    }
  }
  return tenants;
}

}  // namespace

double least_queries_of(const tenant_settings& settings) {
  constexpr double for_a_speed = 30;
  constexpr double margin = 1.31;  // which makes 600 for a p99
  if (!settings.paced() && !settings.has_latency_target()) {
    return for_a_speed * settings.procs;
  }
  double tail = 0.01;
  for (const latency_target& each : settings.latency_targets()) {
    tail = std::min(tail, each.tail());
  }
  return margin * fewest_to_bound(tail, error_of_a_look);
}

mix_plan predictor::mix_of(const prediction_request& request) {
  const model::job& job = request.job;
  check_covered(job, request.profiles);
  const profile& first = *std::ranges::max(request.profiles, {}, [](const profile* each) {
    return std::pair{each->has_kernels, each->probe.timeslice_us.has_value()};
  });
  require(!first.has_kernels || job.workers.size() == 1 || job.scenario.common.under_mps() ||
              (first.probe.timeslice_us > 0.0 && first.probe.switch_us >= 0.0),
          "sharing: no profile holds the card's time slice, which cannot be measured in exclusive "
          "mode or beside other users; allowed: mps");
  const machine_info& machine = first.machine;
  mix_plan mix{
      .card = card_of(first),
      .cpus = std::max(std::min<double>(machine.cpus, machine.cpu_quota.value_or(HUGE_VAL)), 0.01),
      .keep_going = request.keep_going};
  const std::scoped_lock lock{guard_};
  for (const placement& where : job.workers) {
    const auto tenant = static_cast<std::size_t>(where.tenant);
    const model::settings settings = job.scenario.settings_of(tenant);
    const profile& program = *request.profiles[tenant];
    const grant given = grant_of(settings, static_cast<int>(where.units.size()), program.device());
    if (!behaviours_.contains({&program, given})) {
      try {
        behaviours_[{&program, given}] = behaviour_of(program, given);
      } catch (const input_error& cause) {
        throw input_error(
            fmt::format("profile: {}: {}", printable(settings.profile.value_or("")), cause.what()));
      }
    }
    const behaviour& own = behaviours_.at({&program, given});
    worker_plan& added = mix.workers.emplace_back(worker_plan{
        .behaviour = &own,
        .setup = {.device = where.device,
                  .shares_context = settings.under_mps(),
                  .sms = {.mask = where.units,
                          .most = given.limit == sm_limit::share ? std::optional{given.sms}
                                                                 : std::nullopt,
                          .low_priority = settings.mps_priority == mps_level::low,
                          .blocks = own.blocks},
                  .lanes = static_cast<int>(own.loads.size())},
        .contract = request.contracts[tenant],
        .tenant = tenant,
        .clients = in_flight_of(settings)});
    added.contract.rank = where.rank;
  }
  return mix;
}

void predictor::check(const prediction_request& request) { static_cast<void>(mix_of(request)); }

prediction predictor::predict(const prediction_request& request) {
  mix_plan mix = mix_of(request);
  const window_plan window = window_for(mix, request.job.scenario, request.effort);
  if (request.job.scenario.common.duration.grows) {
    take_luck_out_of_rates(mix, window);
  }
  simulated_window outcome = simulate(mix, {window.warmup, window.length});
  prediction made{.trial = {.window_s = to_seconds(window.length),
                            .warmup_s = to_seconds(window.warmup),
                            .seed = request.job.seed},
                  .events = outcome.events};
  made.trial.predicted = trust_in(outcome, mix);
  for (std::size_t index = 0; index < outcome.workers.size(); ++index) {
    worker_result& worker = outcome.workers[index].result;
    describe(worker, request.job.workers[index], request.job.settings_of(index),
             *request.profiles[mix.workers[index].tenant], made.trial.window_s);
    made.trial.workers.push_back(worker);
  }
  for (const std::string& device : set_of(made.trial.workers, &worker_result::device)) {
    if (const auto activity = activity_of(made.trial, device, request)) {
      made.trial.conditions.push_back({.device = device, .activity = activity});
    }
  }
  if (request.observes && std::ranges::any_of(request.profiles, &profile::has_kernels)) {
    // As in a measurement, a short window of its own is observed, in which no tenant starts late.
    for (worker_plan& each : mix.workers) {
      each.contract.start_delay_ns = 0;
    }
    const simulated_window seen = simulate(
        mix, {std::min(window.warmup, window.recorded), 2 * window.recorded, window.recorded});
    made.observed = observations_of(seen, made.trial, mix, request);
    made.timeline = start_of(seen.recording, window.recorded);
  }
  return made;
}

}  // namespace cotenant::analysis
