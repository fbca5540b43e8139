#include "launcher/supervision/job_text.hpp"

#include <map>
#include <optional>
#include <utility>

#include "ipc/contract.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::launcher {

namespace {

ipc::contract contract_for(const model::settings& settings) {
  const workloads::workload_traits traits = workloads::workload_of(settings).traits();
  ipc::contract contract{
      .procs = settings.procs,
      .rate = settings.paced() ? std::optional{settings.rate.qps} : std::nullopt,
      .arrival = settings.arrival,
      .wait = settings.wait,
      .warm_up_queries = settings.warmup >= traits.warmup ? traits.warm_up_queries : 1};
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

/// The client library of the first release has no contract. It reads these, and refuses any other.
json first_release_scenario(const model::scenario& scenario) {
  json tenants = workloads::scenario_json(scenario);
  for (json& tenant : tenants) {
    for (const setting_spec& spec : workloads::setting_table()) {
      if (spec.column == 0) {
        tenant["settings"].erase(spec.name);
      }
    }
  }
  return tenants;
}

}  // namespace

std::string job_text(const model::job& job) {
  json text = workloads::job_json(job);
  for (const model::settings& each : job.scenario.all_settings()) {
    text["contracts"].push_back(contract_for(each));
  }
  text["whole"] = first_release_scenario(job.scenario);
  return dump_json(text);
}

}  // namespace cotenant::launcher
