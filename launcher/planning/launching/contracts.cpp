#include <random>
#include <utility>

#include "launcher/planning/launching/launching.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {

namespace {

/// The seed of a tenant's arrivals. It depends on the tenant's name and not on its index, so that
/// the tenant gets the same arrivals alone as beside others.
std::uint64_t arrival_seed(std::uint64_t trial_seed, const std::string& tenant) {
  std::vector<std::uint64_t> words{trial_seed & UINT32_MAX, trial_seed >> 32U};
  words.insert(words.end(), tenant.begin(), tenant.end());
  std::seed_seq sequence(words.begin(), words.end());
  return std::mt19937_64{sequence}();
}

}  // namespace

ipc::contract contract_for(const model::scenario& scenario, std::size_t tenant,
                           std::uint64_t seed) {
  const model::settings settings = scenario.settings_of(tenant);
  const workloads::workload_traits traits = workloads::traits_of(settings);
  ipc::contract contract{
      .procs = settings.procs,
      .rate = settings.fixed_rate(),
      .arrival = settings.arrival,
      .dispatch = settings.dispatch,
      .start_delay_ns = settings.start_delay.count(),
      .joins = !traits.unmodified,
      .seed = arrival_seed(seed, scenario.tenants[tenant].name),
      .wait = settings.wait,
      .warm_up_queries = settings.warmup >= traits.warmup ? traits.warm_up_queries : 1};
  for (std::size_t kind = 0; kind < latency_kinds; ++kind) {
    contract.limits_ns.at(kind) =
        settings.limit_for(static_cast<latency_kind>(kind)).value_or(nanoseconds{}).count();
  }
  std::map<std::string, std::string> keyed;
  for (const setting_spec& spec : workloads::setting_table()) {
    if (spec.applies(settings)) {
      contract.settings[spec.name] = spec.display(settings);
    }
    if (spec.shape == setting_shape::keyed) {
      keyed.merge(variables_of(spec.get(settings)));
    }
  }
  keyed.merge(contract.settings);  // a param hides a setting of the same name
  contract.settings = std::move(keyed);
  return contract;
}

std::string next_round_text(const launch_plan& started, const launch_plan& wanted) {
  json text = {{"workers", started.job.workers}};
  for (const planned_tenant& each : started.tenants) {
    ipc::contract contract{.procs = 0};
    if (const auto index = wanted.job.scenario.tenant_named(each.name)) {
      contract = wanted.tenants[*index].contract;
      contract.warm_up_queries = 1;  // the first round has warmed the program up
    }
    text["contracts"].push_back(contract);
  }
  return dump_json(text);
}

}  // namespace cotenant::launcher
