#include "analysis/profiles/profile.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/statistics/summary.hpp"
#include "model/support/error.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

constexpr double fewest_queries = 3;
constexpr double most_qps = 1e8;  // more is damage, and would never be simulated to its end

/// Null unless the first tenant is one worker in a closed loop that finished some queries.
std::optional<profiled_run> run_in(const point_summary& summary, const device_info& device) {
  const model::settings settings = summary.settings();
  const tenant_summary& stats = summary.tenants.front();
  if (!summary.measured() || settings.is_predicted() || settings.procs != 1 || settings.paced() ||
      stats.mean_qps() <= 0 || stats.mean_qps() > most_qps || stats.has_many_errors() ||
      stats.starved) {
    return std::nullopt;
  }
  const workloads::workload_traits traits = workloads::traits_of(settings);
  if (!traits.holds_window_open && stats.mean_qps() * summary.measured_s() < fewest_queries) {
    return std::nullopt;
  }
  const units_record& units = summary.workers.front().sample->cus;
  return profiled_run{
      .given = grant_of(settings, static_cast<int>(parse_unit_set(units.mask.value_or("0")).size()),
                        device),
      .in_flight = in_flight_of(settings),
      .qps = stats.mean_qps(),
      .latency = traits.counts_launches ? latency_histogram{} : stats.latency,
      .cores = stats.cpu_cores_used.value_or(1),
      .queries = summary.source->recorded_queries};
}

/// Whether the program's kernels were seen. Throws input_error if it may have some that were not.
bool has_kernels(const point& first, const device_info& device) {
  if (device.backend == backend_kind::host) {
    return false;
  }
  require(!first.observed.empty(), "the program's kernels were not recorded; profile it again");
  const tenant_observation& seen = first.observed.front();
  require(!seen.problem, "the program's kernels were not seen: " + seen.problem.value_or(""));
  const bool uses_device = seen.used_cuda && seen.pending > 0;
  require(!uses_device || !first.recorded_queries.empty(),
          fmt::format("no whole query was recorded; a query must take under 2 s, and have at most "
                      "{} kernels and copies",
                      count_text(most_operations_of_a_query)));
  return uses_device;
}

/// The antagonist's QPS without a neighbour, or 0.
double antagonist_alone(const results& measured) {
  for (const point& each : measured.points) {
    if (each.scenario.tenants.front().name == antagonist_name) {
      return summarise(each, measured.machine_of(each)).tenants.front().mean_qps();
    }
  }
  return 0;
}

std::optional<paused_run> paused_run_in(const results& measured, const profile& program) {
  const auto at_a_rate = std::ranges::find_if(measured.points, [](const point& each) {
    return each.scenario.tenants.front().settings.paced();
  });
  if (at_a_rate == measured.points.end()) {
    return std::nullopt;
  }
  const point_summary summary = summarise(*at_a_rate, program.machine);
  const grant given = grant_of(summary.settings(), 0, program.device());
  const auto closed = std::ranges::find(program.runs, given, &profiled_run::given);
  if (!summary.measured() || closed == program.runs.end()) {
    return std::nullopt;
  }
  const auto cold_ms = summary.tenants.front().latency.quantile_ms(0.5);
  const double warm_ms = closed->latency.quantile_ms(0.5).value_or(0);
  return cold_ms && warm_ms > 0 ? std::optional{paused_run{given, *cold_ms / warm_ms}}
                                : std::nullopt;
}

}  // namespace

grant grant_of(const model::settings& settings, int masked_sms, const device_info& device) {
  grant given{.sms = device.units, .under_mps = settings.under_mps()};
  if (settings.masked() && masked_sms > 0 && masked_sms < given.sms) {
    given = {masked_sms, sm_limit::mask, given.under_mps};
  }
  // MPS hands SMs out in pairs.
  if (const int share = std::max(device.units * settings.mps_percent / 200 * 2, 2);
      given.under_mps && settings.mps_percent < 100 && share < given.sms) {
    given = {share, sm_limit::share, true};
  }
  return given;
}

int in_flight_of(const model::settings& settings) {
  const setting_spec& spec = workloads::setting_named("inflight");
  return spec.applies(settings) ? static_cast<int>(parse_count(spec.display(settings))) : 1;
}

std::optional<std::string> obstacle_to_profiling(const model::settings& settings,
                                                 const device_info& device) {
  const workloads::workload_traits traits = workloads::traits_of(settings);
  const workloads::query_profile query = workloads::query_of(settings);
  if (!traits.is_known) {
    return "this version does not know its workload";
  }
  if (device.backend != backend_kind::cuda && device.backend != backend_kind::host) {
    return "kernels can be recorded only on CUDA, and its device is " + device.label();
  }
  if (query.group) {
    return "its workers complete each query together, so none can be measured by itself";
  }
  if (traits.is_external) {
    return "the kernels and CPUs of a server that is already running cannot be seen; give its "
           "command after --";
  }
  if (query.pattern && (query.pattern->in_flight > 1 || query.pattern->has_resident_kernel())) {
    return "its queries' kernels cannot be told apart; allowed: inflight 1, and any submit but "
           "ring";
  }
  return std::nullopt;
}

profile profile_in(const results& measured) {
  const run_header& header = measured.runs.front();
  require(header.is_profile && !measured.points.empty() && header.machine.devices.size() == 1,
          "it holds results, but no profile; take one with `launcher profile`");
  const device_info& device = header.machine.devices.front();
  const point& first = measured.points.front();
  const auto obstacle = obstacle_to_profiling(first.scenario.settings_of(0), device);
  require(!obstacle, obstacle.value_or(""));
  const point_summary alone = summarise(first, header.machine);
  require(alone.measured(), "its first run has no figures: " + alone.reason.value_or(""));
  const auto first_run = run_in(alone, device);
  require(first_run && first_run->given == grant{.sms = device.units} && first_run->in_flight == 1,
          "its first run did not count 3 good queries of one worker alone; profile it again with "
          "a longer --duration, or with a --score if nothing showed its progress");

  profile made{.settings = workloads::settled(first).tenants.front().settings,
               .machine = header.machine,
               .probe = header.probe_of(device),
               .worker = *alone.workers.front().sample,
               .has_kernels = has_kernels(first, device),
               .activity = alone.activity_on(device)};
  made.had_strangers =
      std::ranges::any_of(alone.trials.front()->conditions,
                          [](const device_conditions& each) { return each.foreign_processes > 0; });
  for (const point& each : measured.points) {
    const point_summary summary = summarise(each, header.machine);
    const auto run = each.role == point_role::main ? run_in(summary, device) : std::nullopt;
    if (!run) {
      continue;
    }
    made.worker.device_memory_bytes =
        std::max(made.worker.device_memory_bytes, summary.tenants.front().device_memory_bytes);
    if (summary.tenants.size() == 1) {
      made.runs.push_back(*run);
    } else if (const double qps = summary.tenants.back().mean_qps(),
               free_qps = antagonist_alone(measured);
               qps > 0 && free_qps > 0) {
      made.antagonised = {*run, free_qps / qps, summary.activity_on(device)};
    }
  }
  made.paused = paused_run_in(measured, made);
  return made;
}

}  // namespace cotenant::analysis
