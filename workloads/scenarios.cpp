#include "workloads/scenarios.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "model/support/json.hpp"
#include "workloads/catalog.hpp"
#include "workloads/settings_json.hpp"
#include "workloads/settings_reader.hpp"

namespace cotenant::workloads {

namespace {

bool tenants_agree_in(const setting_spec& spec, const std::vector<model::settings>& tenants) {
  return std::ranges::all_of(tenants, [&](const model::settings& each) {
    return spec.get(each) == spec.get(tenants.front());
  });
}

void check_company(const model::scenario& scenario) {
  constexpr int most_workers = 4096;
  require(scenario.worker_count() <= most_workers,
          fmt::format("procs: the tenants have {} workers in all; allowed: up to {}",
                      scenario.worker_count(), most_workers));
  require(std::ranges::count(scenario.tenants, rate_rule::most,
                             [](const tenant& each) { return each.settings.rate.rule; }) <= 1,
          "rate: max is allowed for one tenant at a time");
  if (scenario.common.sharing != sharing_mode::threads) {
    return;
  }
  // More would spend minutes in taking the runtime's locks from each other.
  constexpr int most_threads = 256;
  require(scenario.worker_count() <= most_threads,
          fmt::format("procs: {} workers are too many for threads of one process; allowed: up to "
                      "{}, or sharing processes",
                      scenario.worker_count(), most_threads));
  const auto tenants = scenario.all_settings();
  for (const setting_spec& spec : setting_table()) {
    require(!spec.per_process || tenants_agree_in(spec, tenants),
            fmt::format("{}: threads share one process, so tenants cannot differ in it; allowed "
                        "with sharing processes",
                        spec.name));
  }
}

void check_tenant(const model::settings& settings) {
  require(settings.start == start_order::together || settings.sharing != sharing_mode::threads,
          "start: threads of one process start together; in-turn is allowed with sharing processes "
          "or mps");
  require(!settings.idle() || (!settings.replay && !settings.has_target()),
          "rate: at 0 the tenant has no queries, so it takes neither a replay nor a target");
  require(
      settings.start_delay < settings.duration || traits_of(settings).holds_window_open,
      fmt::format(
          "start-delay: the window of {} would be over before the tenant begins; raise --duration",
          duration_text(settings.duration)));
  require(settings.rate.rule != rate_rule::most || settings.has_latency_target(),
          "rate: max seeks the highest rate that meets a target; give one, as in --slo-p99 2ms");
  require(settings.rate.rule != rate_rule::most || settings.figure_targets().empty(),
          "slo: rate max goes only by percentiles, such as latency:p95=200ms; give a fixed rate "
          "for other figures");
  require(
      !settings.replay || !(settings.duration.grows || settings.warmup.grows),
      "duration: a trace has no steady state to wait for; give duration and warmup without a +");
  require(settings.cus.rule == unit_rule::all || settings.cu_masks.empty(),
          "cus and cu-mask both choose the compute units; give only one");
  require(!settings.masked() || settings.mps_percent == 100,
          "mps-percent: under 100 it would widen a CU mask; give either it or cus / cu-mask");
}

}  // namespace

void check_targets(const tenant_settings& settings) {
  require(traits_of(settings).has_latency || !settings.has_latency_target(),
          fmt::format("slo-p99: a {} program has no latency to hold to a target; give it to the "
                      "other tenants only",
                      settings.workload));
  const std::vector<latency_target> targets = settings.latency_targets();
  for (const latency_target& each : targets) {
    require(each.kind == latency_kind::whole ||
                setting_named("slo-first-token").applies({{}, settings}),
            fmt::format("slo: {} needs a server with api openai", each.name));
    require(std::ranges::count(
                targets, std::pair{each.kind, each.percent},
                [](const latency_target& one) { return std::pair{one.kind, one.percent}; }) == 1,
            fmt::format("slo: {}:p{} has two targets; give one", name_of(each.kind), each.percent));
  }
}

void check_consistency(const model::scenario& scenario) {
  check_company(scenario);
  for (std::size_t index = 0; const tenant& each : scenario.tenants) {
    workload_of(each.settings).check(scenario, index);
    check_targets(each.settings);
    check_tenant(scenario.settings_of(index++));
  }
}

std::string identity_of(const model::scenario& scenario) {
  json identity = json::array();
  for (const tenant& each : scenario.tenants) {
    const model::settings settings{scenario.common, each.settings};
    identity.push_back(each.name);
    for (const auto table = settings_in({&settings, 1}); const setting_spec& spec : *table) {
      if (spec.scope != setting_scope::method && spec.applies(settings)) {
        identity.push_back(spec.name);
        identity.push_back(value_json(spec, settings));
      }
    }
    for (const auto& [name, checksum] : settings.inputs.checksums) {
      identity.push_back(checksum);
    }
    // Another tenant's trace can decide where this one begins.
    identity.push_back(settings.inputs.trace.value_or(trace_facts{}).from_s);
  }
  return dump_json(identity);
}

std::string identity_without_window(model::scenario scenario) {
  scenario.common.duration = scenario.common.warmup = window_length{};
  return identity_of(scenario);
}

bool differ_only_in_window(const model::scenario& one, const model::scenario& other) {
  return identity_without_window(one) == identity_without_window(other);
}

bool has_open_ended_window(const model::scenario& scenario) {
  return any_workload(scenario, &workload_traits::holds_window_open);
}

int counting_workers(const model::settings& settings) {
  return query_of(settings).group ? 1 : settings.procs;
}

std::optional<model::scenario> single_worker_form(const model::scenario& scenario,
                                                  std::size_t tenant) {
  model::scenario lone = lone_copy_of(scenario, tenant);
  if (has_open_ended_window(lone)) {
    return lone;
  }
  model::settings settings = lone.settings_of(0);
  const auto changes = query_of(scenario.settings_of(tenant)).unsplit;
  // At a rate, QPS is what arrives.
  if (!changes || settings.paced()) {
    return std::nullopt;
  }
  for (const auto& [name, value] : *changes) {
    setting_named(name).set(settings, {value});
  }
  settings.devices.resize(1);
  lone.assign(0, settings);
  return lone;
}

bool tenants_alike(const model::scenario& scenario) {
  const auto tenants = scenario.all_settings();
  const auto loaded_alike = [&](const model::settings& each) {
    const auto group = query_of(each).group;
    return (!group || !group->work_grows_with_ranks || each.procs == tenants.front().procs) &&
           each.paced() == tenants.front().paced() &&
           each.start_delay == tenants.front().start_delay;
  };
  return std::ranges::all_of(tenants, loaded_alike) &&
         std::ranges::all_of(*settings_in(tenants), [&](const setting_spec& spec) {
           return spec.effect == work_effect::none || tenants_agree_in(spec, tenants);
         });
}

std::optional<int> pilots_to_choose(const model::settings& settings) {
  const auto_chooser* const chooser = workload_of(settings).chooser();
  return chooser != nullptr ? chooser->pilots_needed(settings) : std::nullopt;
}

model::scenario settled(const model::point& point) {
  model::scenario scenario = point.scenario;
  for (tenant& each : scenario.tenants) {
    if (const auto_chooser* const chooser = workload_of(each.settings).chooser()) {
      chooser->settle(each.settings);
    }
  }
  return scenario;
}

model::scenario as_run(const model::point& point) {
  model::scenario scenario = settled(point);
  if (const auto tenant = scenario.tenant_seeking_rate(); tenant && point.found_rate) {
    scenario.tenants[*tenant].settings.rate = {.rule = rate_rule::fixed, .qps = *point.found_rate};
  }
  return scenario;
}

}  // namespace cotenant::workloads
