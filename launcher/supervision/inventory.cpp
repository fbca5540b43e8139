#include "launcher/supervision/inventory.hpp"

#include <algorithm>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "launcher/endings.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "launcher/supervision/worker_processes.hpp"
#include "launcher/system/host_machine.hpp"
#include "launcher/system/kfd.hpp"
#include "model/scenario/site_limits.hpp"
#include "model/support/json.hpp"

namespace cotenant::launcher {

backend_status inventory::ask(backend_kind backend, const environment& variables) const {
  worker_processes describer{"", 1, describing_rules(*signals_)};
  try {
    command asking = built_in_worker(backend, worker_role::describe);
    asking.variables = variables;
    describer.start(std::move(asking), {0});
    describer.await_exit();
    backend_status status;
    describer.read_report(0, [&](const json& report) {
      report.get_to(status);
      for (int index = 0; const device_info& device : status.devices) {
        check_plausible(device);
        require(device.index == index++ && device.backend == backend,
                "it lists another back end's device, or one out of order");
      }
    });
    for (device_info& device : status.devices) {
      if (const auto node = find_kfd_node(device)) {
        device.mask_dies = node->dies;
        device.shader_engines = node->shader_engines;
      }
    }
    return status;
  } catch (const std::runtime_error& error) {
    return {.backend = backend, .problem = error.what()};
  }
}

/// To an MPS client the device has only as many SMs as its share. So the job's share is left out,
/// and a daemon's is found by asking again from outside. Neither question runs anything on the
/// device.
backend_status inventory::describe(backend_kind backend) {
  environment variables = inherited_environment();
  variables.erase(mps_percent_variable);
  backend_status status = ask(backend, variables);
  std::string& pipe = variables.try_emplace(mps_pipe_variable, "/tmp/nvidia-mps").first->second;
  if (std::error_code ignored;
      backend != backend_kind::cuda || !std::filesystem::exists(pipe + "/control", ignored)) {
    return status;
  }
  pipe = no_mps_daemon;
  variables.erase(cuda_visibility_variable);  // a daemon numbers its devices in its own way
  for (device_info whole : ask(backend, variables).devices) {
    const auto seen = std::ranges::find(status.devices, whole.uuid, &device_info::uuid);
    if (seen != status.devices.end() && seen->units < whole.units) {
      daemon_percent_ =
          std::min(daemon_percent_, ((100 * seen->units) + whole.units - 1) / whole.units);
      whole.index = seen->index;
      *seen = whole;
    }
  }
  return status;
}

environment inventory::site_variables(const model::scenario& scenario) {
  environment variables = inherited_environment();
  if (scenario.common.sharing == sharing_mode::mps_existing &&
      !status_of(backend_kind::cuda).devices.empty() &&
      daemon_percent_ < site_mps_percent(variables).value_or(100)) {
    variables[mps_percent_variable] = std::to_string(daemon_percent_);
  }
  return variables;
}

const backend_status& inventory::status_of(backend_kind backend) {
  if (!known_.contains(backend)) {
    known_.emplace(backend, again_after_suspension([&] { return describe(backend); }));
  }
  return known_.at(backend);
}

void inventory::assume(const std::vector<device_info>& devices) {
  are_assumed_ = true;
  for (const backend_kind gpu : gpu_backends) {
    known_[gpu] = {.backend = gpu, .problem = "the results of --like have no such device"};
  }
  // Results list only the devices that they used. Those with lower indices are assumed the same.
  for (const device_info& each : devices) {
    backend_status& status = known_[each.backend];
    status.problem.reset();
    while (std::ssize(status.devices) <= std::min(each.index, 1023)) {
      status.devices.push_back(each);
      status.devices.back().index = static_cast<int>(status.devices.size()) - 1;
    }
  }
}

backend_kind inventory::resolve(backend_kind asked) {
  if (asked != backend_kind::automatic) {
    return asked;
  }
  for (const auto gpu : gpu_backends) {
    if (!status_of(gpu).devices.empty()) {
      return gpu;
    }
  }
  for (const auto gpu : gpu_backends) {
    if (!are_assumed_ && has_gpu_for(gpu)) {
      throw input_error(
          fmt::format("backend: this machine has a GPU, but {} cannot use it: {}; --backend host "
                      "measures the CPU instead",
                      name_of(gpu), status_of(gpu).problem.value_or("it lists no device")));
    }
  }
  return backend_kind::host;
}

const device_info& inventory::device(backend_kind backend, int index) {
  const backend_status& status = status_of(backend);
  if (status.devices.empty()) {
    throw input_error(
        fmt::format("backend: {} is not available: {}; `launcher devices` lists what is",
                    name_of(backend), status.problem.value_or("it lists no device")));
  }
  if (std::cmp_greater_equal(index, status.devices.size())) {
    throw input_error(
        fmt::format("devices: {} has no device {}{}; allowed: {}", name_of(backend), index,
                    status.devices.front().uuid.value_or("").starts_with("MIG")
                        ? " (before driver 570, a process sees only one MIG instance)"
                        : "",
                    unit_set_text(unit_range(0, static_cast<int>(status.devices.size())))));
  }
  return status.devices[static_cast<std::size_t>(index)];
}

}  // namespace cotenant::launcher
