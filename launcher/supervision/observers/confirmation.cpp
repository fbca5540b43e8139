#include <algorithm>
#include <iterator>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "launcher/endings.hpp"
#include "launcher/supervision/observers/observers.hpp"
#include "launcher/system/process_table.hpp"

namespace cotenant::launcher {

namespace {

/// Returns what is wrong, if anything.
std::optional<std::string> adopt_answer(const ipc::observer_message& answer,
                                        const model::settings& settings, worker_result& into) {
  if (answer.mps_client && answer.mps_client != settings.under_mps()) {
    return *answer.mps_client
               ? "became a client of an MPS daemon that was already running; use --sharing "
                 "mps-existing"
               : "is not an MPS client: CUDA reached no daemon (see CUDA_MPS_PIPE_DIRECTORY)";
  }
  into.mps_client = into.mps_client ? into.mps_client : answer.mps_client;
  if (!settings.masked()) {
    return std::nullopt;
  }
  if (answer.problem) {
    return "cannot be kept to its CU mask: " + printable(*answer.problem);
  }
  if (answer.units_granted && answer.units_counted > answer.units_granted) {
    return fmt::format("was granted {} units, but its CU mask did not hold: a kernel ran on {}",
                       *answer.units_granted, answer.units_counted.value_or(0));
  }
  into.cus.granted = answer.units_granted.value_or(into.cus.granted);
  into.cus.observed = std::max(into.cus.observed, answer.units_counted);
  return std::nullopt;
}

/// Takes in what a worker's observers have said. Gives what is wrong, if anything is.
std::optional<std::string> adopt_answers(const std::vector<ipc::observer_message>& answers,
                                         std::size_t slot, const model::settings& settings,
                                         worker_result& result) {
  bool masked = false;
  for (const ipc::observer_message& answer : answers) {
    if (answer.worker != slot) {
      continue;
    }
    if (auto wrong = adopt_answer(answer, settings, result)) {
      return wrong;
    }
    masked |= answer.units_granted.has_value();
  }
  if (settings.masked() && !masked) {
    return "has no CU mask: it has not used CUDA, or a wrapper has cleared CUDA_INJECTION64_PATH";
  }
  return std::nullopt;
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

  for (std::size_t index = 0; index < plan.workers.size(); ++index) {
    const model::settings& settings = plan.tenant_of(index).settings;
    const model::placement& placement = plan.workers[index];
    const int pid = workers.pid_of(slots[index]);
    const auto refuse_if = [&](const std::optional<std::string>& wrong) {
      if (wrong) {
        throw trial_failure(fmt::format("worker {} (pid {}) {}", index, pid, *wrong));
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

    refuse_if(adopt_answers(answers, slots[index], settings, result));
    if (!result.mps_client && settings.sharing == sharing_mode::mps) {
      if (std::ranges::any_of(launcher.mps_daemon_of(plan).clients(),
                              [&](int client) { return descends_from(client, pid); })) {
        result.mps_client = true;
      } else if (!plan.tenant_of(index).unmodified) {  // a job may be between two runs
        refuse_if(
            "is not an MPS client while running: it uses no CUDA, or CUDA did not reach the "
            "daemon");
      }
    }
  }
  return results;
}

}  // namespace cotenant::launcher
