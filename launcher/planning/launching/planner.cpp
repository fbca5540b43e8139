#include "launcher/planning/launching/planner.hpp"

#include <functional>
#include <stdexcept>
#include <utility>

#include "analysis/prediction/coverage.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "launcher/planning/placement.hpp"
#include "launcher/supervision/mps/control_program.hpp"
#include "launcher/system/host_machine.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::launcher {

planner::planner(inventory& devices) : devices_(&devices), host_memory_bytes_(available_memory()) {}

void planner::assume(const machine_info& machine) {
  devices_->assume(machine.devices);
  host_memory_bytes_ =
      machine.memory_bytes > 0 ? std::optional{machine.memory_bytes} : std::nullopt;
}

void planner::admit(model::scenario& scenario) {
  workloads::check_consistency(scenario);
  for (tenant& each : scenario.tenants) {
    each.settings.backend = devices_->resolve(each.settings.backend);
  }
  const model::job job = place(scenario);
  if (scenario.common.is_predicted()) {
    predictor_.check(request_for(job));
    return;
  }
  if (devices_->are_assumed()) {
    return;
  }
  for (std::size_t worker = 0; worker < job.workers.size(); ++worker) {
    if (job.workers[worker].rank == 0) {
      static_cast<void>(plan_worker(job, worker, worker_role::measure));
      check_program(job.settings_of(worker));
    }
  }
  if (scenario.common.sharing == sharing_mode::mps) {
    static_cast<void>(mps_control{inherited_environment()});
  }
}

model::job planner::place(const model::scenario& scenario, std::uint64_t seed) {
  const capacity machine{.device = std::bind_front(&inventory::device, devices_),
                         .host_memory_bytes = host_memory_bytes_,
                         .variables = devices_->site_variables(scenario)};
  return {.scenario = scenario, .workers = place_workers(scenario, machine), .seed = seed};
}

planned_worker planner::plan_worker(const model::job& job, std::size_t worker, worker_role role) {
  model::settings settings = job.settings_of(worker);
  const placement& where = job.workers[worker];
  const secrets own =
      inputs_.secrets_of(job.scenario.tenants[static_cast<std::size_t>(where.tenant)]);
  for (std::string& variable : settings.env) {
    variable = own.revealed(variable);
  }
  const device_info& device = devices_->device(settings.backend, where.device);
  return {where, device,
          worker_command(settings, role, where, device,
                         devices_->status_of(settings.backend).devices.size())};
}

ipc::contract planner::contract_in(const model::job& job, std::size_t tenant) const {
  ipc::contract contract = contract_for(job.scenario, tenant, job.seed);
  contract.trace = inputs_.trace_part_of(job.scenario.settings_of(tenant));
  return contract;
}

analysis::prediction_request planner::request_for(const model::job& job) {
  analysis::prediction_request request;
  request.job = job;
  for (const tenant& each : job.scenario.tenants) {
    const analysis::profile& program = inputs_.profile_of(each.settings);
    for (const int index : each.settings.devices) {
      analysis::check_same_card(each.settings, program,
                                devices_->device(each.settings.backend, index));
    }
    request.contracts.push_back(contract_in(job, request.profiles.size()));
    request.profiles.push_back(&program);
  }
  return request;
}

analysis::prediction planner::predict(const model::scenario& scenario,
                                      const analysis::prediction_options& options) {
  analysis::prediction_request request =
      request_for(place(scenario, options.seed.value_or(trial_seed(scenario.common.seed, 0))));
  static_cast<analysis::prediction_options&>(request) = options;
  return predictor_.predict(request);
}

launch_plan planner::plan(model::job job, worker_role role) {
  if (job.scenario.common.is_predicted()) {
    throw std::logic_error("a prediction must start no program");
  }
  launch_plan made{.role = role, .hang_timeout = hang_timeout_for(job.scenario)};
  json text = workloads::job_json(job);
  for (std::size_t index = 0; index < job.scenario.tenants.size(); ++index) {
    const model::settings settings = job.scenario.settings_of(index);
    ipc::contract contract = contract_in(job, index);
    text["contracts"].push_back(contract);
    made.tenants.push_back({workloads::traits_of(settings), job.scenario.tenants[index].name,
                            settings, std::move(contract), is_observed(settings),
                            obstacle_to_injection(settings),
                            dump_json(inputs_.secrets_of(job.scenario.tenants[index]))});
  }
  made.job_text = dump_json(text);
  for (std::size_t worker = 0; worker < job.workers.size(); ++worker) {
    made.workers.push_back(plan_worker(job, worker, role));
  }
  for (const int index : private_mps_devices(job.scenario)) {
    made.private_mps_devices.push_back(devices_->device(backend_kind::cuda, index));
  }
  made.job = std::move(job);
  return made;
}

}  // namespace cotenant::launcher
