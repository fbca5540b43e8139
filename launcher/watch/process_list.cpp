#include "launcher/watch/process_list.hpp"

#include <algorithm>
#include <csignal>
#include <set>
#include <string>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "launcher/system/process_table.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

constexpr const char* unknown_name = "unknown";

/// Names become labels of metrics, so they never come from a command line.
std::string label_for(int pid, std::string given) {
  constexpr std::size_t longest = 64;
  given = trimmed(given).empty() ? program_name_of(pid) : given;
  return given.empty() ? unknown_name : printable(shortened(printable(given), longest));
}

/// Without an observer, a process's units are known only if nothing can have narrowed them.
std::optional<int> units_from_outside(const device_info& device, const watched_process& process,
                                      const std::optional<environment>& variables) {
  if (device.backend == backend_kind::host) {
    return cpu_count_of(process.pid.value_or(0));
  }
  const bool is_free = device.is_nvidia() && process.mps_client == false && variables &&
                       !variables->contains(ipc::observer_mask_variable);
  return is_free ? std::optional{device.units} : std::nullopt;
}

watched_process seen_from_outside(const device_info& device, int pid, const device_state& state) {
  const std::optional<environment> variables = environment_of(pid);
  watched_process process;
  process.pid = pid;
  process.name = label_for(pid, variables.value_or(environment{})[ipc::process_name_variable]);
  process.is_mps_server = is_mps_server(pid);
  if (!process.is_mps_server) {
    process.mps_client =
        state.mps_clients ? std::optional{state.mps_clients->contains(pid)} : std::nullopt;
    process.units = units_from_outside(device, process, variables);
  }
  return process;
}

void add_description(watched_process& process, const live_observer& observer, std::size_t ordinal) {
  const ipc::observer_message& own = observer.description;
  const int unmasked = own.devices[ordinal].units;
  process.has_observer = true;
  process.name = label_for(observer.pid, own.name);
  process.mps_client = own.mps_client ? own.mps_client : process.mps_client;
  process.leaves_mask = own.problem.has_value();
  process.units = process.leaves_mask ? unmasked : own.units_granted.value_or(unmasked);
}

watched_process unknown_process(std::optional<std::int64_t> bytes) {
  watched_process process;
  process.name = unknown_name;
  process.memory_bytes = bytes;
  return process;
}

/// In a container the driver may leave other containers' processes out. Their memory still shows.
std::optional<std::int64_t> unlisted_bytes(const device_processes& listed,
                                           std::optional<std::int64_t> used) {
  constexpr std::int64_t least_context_bytes = 256 << 20;
  std::int64_t rest = used.value_or(0);
  for (const auto& [pid, bytes] : listed) {
    rest -= bytes.value_or(used.value_or(0));
  }
  return rest >= least_context_bytes ? std::optional{rest} : std::nullopt;
}

}  // namespace

std::optional<std::vector<watched_process>> list_processes(
    const device_info& device, const device_sensor& sensor,
    const std::vector<live_observer>& observers) {
  const device_state state = sensor.state();
  const std::optional<device_processes> listed = sensor.processes();
  if (!listed) {
    return std::nullopt;
  }
  const bool is_in_container = device.backend != backend_kind::host && !pids_are_the_hosts();
  std::vector<watched_process> processes;
  std::vector<watched_process> unknown;
  for (const auto& [pid, bytes] : *listed) {
    if (pid > 0 && (kill(pid, 0) == 0 || errno == EPERM)) {
      processes.emplace_back(seen_from_outside(device, pid, state)).memory_bytes = bytes;
    } else if (is_in_container) {
      unknown.push_back(unknown_process(bytes));
    }
  }

  std::size_t misnumbered = 0;
  for (const live_observer& each : observers) {
    const auto ordinal = each.ordinal_of(device);
    const auto same = std::ranges::find(processes, each.pid, &watched_process::pid);
    if (ordinal && same != processes.end()) {
      add_description(*same, each, *ordinal);
    } else if (ordinal && each.description.devices[*ordinal].is_open && is_running(each.pid)) {
      add_description(processes.emplace_back(seen_from_outside(device, each.pid, {})), each,
                      *ordinal);
      ++misnumbered;
    }
  }
  // The driver knows those by the host's numbers, so it is not known which entries are theirs.
  if (misnumbered > 0) {
    unknown.assign(unknown.size() - std::min(misnumbered, unknown.size()), unknown_process({}));
  } else if (is_in_container) {
    // Memory is read on both sides of the list, since a process may be starting or ending.
    if (const auto bytes =
            unlisted_bytes(*listed, std::min(state.used_bytes, sensor.state().used_bytes))) {
      unknown.push_back(unknown_process(bytes));
    }
  }
  analysis::append(processes, unknown);
  return processes;
}

void number_namesakes(std::vector<watched_process>& processes,
                      const std::vector<watched_process>& before) {
  std::set<std::string> taken;
  std::vector<watched_process*> fresh;
  for (watched_process& each : processes) {
    const auto same = std::ranges::find(before, each.pid, &watched_process::pid);
    if (each.pid && same != before.end() && same->is_called(each.name)) {
      taken.insert(each.name = same->name);
    } else {
      fresh.push_back(&each);
    }
  }
  for (watched_process* each : fresh) {
    const std::string given = each->name;
    for (int number = 2; !taken.insert(each->name).second; ++number) {
      each->name = fmt::format("{}#{}", given, number);
    }
  }
}

}  // namespace cotenant::launcher
