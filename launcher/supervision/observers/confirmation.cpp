#include <algorithm>
#include <iterator>
#include <ranges>

#include <unistd.h>

#include <fmt/format.h>

#include "launcher/endings.hpp"
#include "launcher/supervision/observers/observers.hpp"
#include "launcher/system/files.hpp"
#include "launcher/system/process_table.hpp"

namespace cotenant::launcher {

namespace {

/// Takes in what a worker's observers have said, and tells `refuse_if` what is wrong.
void adopt_answers(const std::vector<ipc::observer_message>& answers, std::size_t slot,
                   const model::settings& settings, worker_result& into,
                   const std::function<void(bool, std::string_view)>& refuse_if) {
  bool has_mask = false;
  for (const ipc::observer_message& answer : answers) {
    if (answer.worker != slot) {
      continue;
    }
    refuse_if(
        answer.mps_client == true && !settings.under_mps(),
        "became a client of an MPS daemon that was already running; use --sharing mps-existing");
    refuse_if(answer.mps_client == false && settings.under_mps(),
              "is not an MPS client: CUDA reached no daemon (see CUDA_MPS_PIPE_DIRECTORY)");
    into.mps_client = into.mps_client ? into.mps_client : answer.mps_client;
    if (settings.masked()) {
      refuse_if(answer.problem.has_value(),
                "cannot be kept to its CU mask: " + printable(answer.problem.value_or("")));
      refuse_if(
          answer.units_granted && answer.units_counted > answer.units_granted,
          fmt::format("was granted {} units, but its CU mask did not hold: a kernel ran on {}",
                      answer.units_granted.value_or(0), answer.units_counted.value_or(0)));
      into.cus.granted = answer.units_granted.value_or(into.cus.granted);
      into.cus.observed = std::max(into.cus.observed, answer.units_counted);
      has_mask |= answer.units_granted.has_value();
    }
  }
  refuse_if(settings.masked() && !has_mask,
            "has no CU mask: it has not used CUDA, or a wrapper or a container lacks "
            "CUDA_INJECTION64_PATH");
}

/// Settles whether workers are MPS clients, if their observers have not said so.
void confirm_by_daemon(const worker_launcher& launcher, const launch_plan& plan,
                       worker_processes& workers, const std::vector<std::size_t>& slots,
                       std::vector<std::size_t> unconfirmed, std::vector<worker_result>& results) {
  const bool is_private = plan.common().sharing == sharing_mode::mps;
  const auto clients = is_private ? launcher.mps_daemon_of(plan).clients() : std::vector<int>{};
  std::erase_if(unconfirmed, [&](std::size_t index) {
    const bool is_client = std::ranges::any_of(
        clients, [&](int client) { return descends_from(client, workers.pid_of(slots[index])); });
    results[index].mps_client = is_client ? std::optional{true} : std::nullopt;
    return is_client;
  });
  // A container's processes descend from its runtime. Only this run's know the daemon's folder.
  const auto observed = workers.observers().still_attached();
  std::map<std::string, bool> containers;  // by cgroup, with whether it has an observer
  for (const int client : clients) {
    if (!descends_from(client, getpid())) {
      containers[read_small_file(fmt::format("/proc/{}/cgroup", client)).value_or("")] |=
          observed.contains(client);
    }
  }
  const auto in_containers = std::ranges::count(containers | std::views::values, false);
  for (const std::size_t index : unconfirmed) {
    const planned_tenant& tenant = plan.tenant_of(index);
    const bool lacks_observer =
        tenant.is_observed && !workers.observers().has_attached(slots[index]);
    if (in_containers >= std::ssize(unconfirmed)) {
      results[index].mps_client = true;
    } else if (lacks_observer || (is_private && !tenant.holds_window_open)) {  // a job may be over
      throw trial_failure(fmt::format(
          "worker {} (pid {}) is not an MPS client while running: it uses no CUDA, or CUDA did not "
          "reach the daemon. A container needs the daemon's folder and variables, and a tenant "
          "without CUDA needs backend host",
          index, workers.pid_of(slots[index])));
    }
  }
}

}  // namespace

std::vector<worker_result> confirm_placements(const worker_launcher& launcher,
                                              const launch_plan& plan, worker_processes& workers,
                                              const std::vector<std::size_t>& slots) {
  std::vector<worker_result> results(plan.workers.size());
  if (!plan.any(&workloads::workload_traits::takes_command)) {
    return results;
  }
  auto answers = workers.ask_observers(ipc::observer_order::describe);
  std::ranges::move(workers.observers().take_partings(), std::back_inserter(answers));

  std::vector<std::size_t> unconfirmed;
  for (std::size_t index = 0; index < plan.workers.size(); ++index) {
    const model::settings& settings = plan.tenant_of(index).settings;
    const model::placement& placement = plan.workers[index];
    const int pid = workers.pid_of(slots[index]);
    const auto refuse_if = [&](bool is_wrong, std::string_view what) {
      if (is_wrong) {
        throw trial_failure(fmt::format("worker {} (pid {}) {}", index, pid, what));
      }
    };
    worker_result& result = results[index];
    result.device_id = plan.workers[index].device_used.id();
    if (plan.tenant_of(index).is_external) {
      continue;
    }
    result.cus = {.asked = placement.units_asked,
                  .granted = placement.units.empty() ? placement.units_asked
                                                     : static_cast<int>(placement.units.size()),
                  .shared = placement.units_shared};
    if (!plan.tenant_of(index).takes_command || settings.backend != backend_kind::cuda) {
      continue;
    }

    adopt_answers(answers, slots[index], settings, result, refuse_if);
    if (!result.mps_client && settings.under_mps()) {
      unconfirmed.push_back(index);
    }
  }
  if (!unconfirmed.empty()) {
    confirm_by_daemon(launcher, plan, workers, slots, unconfirmed, results);
  }
  return results;
}

}  // namespace cotenant::launcher
