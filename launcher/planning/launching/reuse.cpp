#include <algorithm>

#include "launcher/planning/launching/launching.hpp"
#include "model/settings/setting_spec.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {

namespace {

bool same_processes(const model::settings& wanted, model::settings started, reuse_mode reuse) {
  if (reuse == reuse_mode::workers && wanted.procs < started.procs &&
      !workloads::query_of(started).group) {
    started.procs = wanted.procs;
  }
  return std::ranges::all_of(workloads::setting_table(), [&](const setting_spec& spec) {
    const bool is_live =
        spec.changes_live || (spec.scope == setting_scope::method && !spec.per_process);
    return is_live || spec.get(wanted) == spec.get(started);
  });
}

bool same_answers(const ipc::contract& wanted, const ipc::contract& started,
                  const std::set<std::string>& names) {
  const auto answer = [](const ipc::contract& contract, const std::string& name) {
    const auto found = contract.settings.find(name);
    return found != contract.settings.end() ? std::optional{found->second} : std::nullopt;
  };
  return std::ranges::all_of(names, [&](const std::string& name) {
    return answer(wanted, name) == answer(started, name);
  });
}

/// Whether reuse would leave a lone worker on a GPU beside parked ones. That is not allowed,
/// because a process that has once shared a GPU stays different. docs/method.md has the figures.
bool leaves_one_alone_on_a_gpu(const model::job& wanted, const model::job& started) {
  const auto on_gpu = [](const model::job& job, int device) {
    return std::ranges::count_if(job.workers, [&](const placement& worker) {
      return worker.device == device &&
             job.scenario.tenants[static_cast<std::size_t>(worker.tenant)].settings.backend !=
                 backend_kind::host;
    });
  };
  return std::ranges::any_of(wanted.workers, [&](const placement& worker) {
    return on_gpu(wanted, worker.device) == 1 && on_gpu(started, worker.device) > 1;
  });
}

}  // namespace

reuse_mode reuse_of(const model::scenario& scenario) {
  std::optional<reuse_mode> least;
  for (const tenant& each : scenario.tenants) {
    if (const auto reuse = workloads::traits_of(each.settings).reuse) {
      least = std::min(*reuse, least.value_or(*reuse));
    }
  }
  return least.value_or(reuse_mode::none);
}

std::optional<std::vector<std::size_t>> slots_for(
    const model::job& wanted, const model::job& started,
    const std::map<std::string, std::set<std::string>>& asked, reuse_mode least) {
  const reuse_mode reuse = std::max(reuse_of(started.scenario), least);
  if (reuse == reuse_mode::none || workloads::has_open_ended_window(started.scenario) ||
      reuse != std::max(reuse_of(wanted.scenario), least) ||
      leaves_one_alone_on_a_gpu(wanted, started) ||
      (wanted.workers.size() != started.workers.size() &&
       (reuse == reuse_mode::windows ||
        workloads::any_workload(started.scenario,
                                &workloads::workload_traits::divides_the_host)))) {
    return std::nullopt;
  }
  std::vector<std::size_t> slots;
  for (std::size_t index = 0; index < wanted.scenario.tenants.size(); ++index) {
    const std::string& name = wanted.scenario.tenants[index].name;
    const auto own = started.scenario.tenant_named(name);
    if (!own ||
        !same_processes(wanted.scenario.settings_of(index), started.scenario.settings_of(*own),
                        reuse) ||
        (asked.contains(name) &&
         !same_answers(contract_for(wanted.scenario, index, 0),
                       contract_for(started.scenario, *own, 0), asked.at(name)))) {
      return std::nullopt;
    }
    const auto first =
        std::ranges::find(started.workers, static_cast<int>(*own), &placement::tenant) -
        started.workers.begin();
    for (int rank = 0; rank < wanted.scenario.tenants[index].settings.procs; ++rank) {
      const auto slot = static_cast<std::size_t>(first + rank);
      // A share of the units depends on how many workers there are.
      if (wanted.workers[slots.size()].units != started.workers[slot].units) {
        return std::nullopt;
      }
      slots.push_back(slot);
    }
  }
  return slots;
}

}  // namespace cotenant::launcher
