#include "launcher/planning/placement.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <ranges>

#include <fmt/format.h>

#include "model/scenario/mps_limits.hpp"
#include "model/scenario/site_limits.hpp"
#include "model/support/error.hpp"
#include "workloads/catalog.hpp"
#include "workloads/query_profile.hpp"

namespace cotenant::launcher {
namespace {

void check_variables(const model::settings& settings) {
  for (const auto& entry : settings.env) {
    const std::string name = entry.substr(0, entry.find('='));
    const auto refuse_if = [&](bool clashes, std::string_view instead) {
      require(!clashes,
              fmt::format("env: {} clashes with what the launcher sets; {}", name, instead));
    };
    refuse_if(name.starts_with("COTENANT_"), "names that start with COTENANT_ are reserved");
    refuse_if(name.ends_with("_VISIBLE_DEVICES") || name == "CUDA_DEVICE_ORDER",
              "use --devices, or set it for the launcher itself");
    refuse_if(settings.hw_queues && (name == cuda_queues_variable || name == hip_queues_variable),
              "give either it or --hw-queues");
    refuse_if(settings.sharing == sharing_mode::mps && name == mps_pipe_variable,
              "use --sharing mps-existing");
    refuse_if(name == mps_percent_variable, "use --mps-percent");
    refuse_if(name == mps_priority_variable, "use --mps-priority");
    refuse_if(settings.memory_limit && name == mps_memory_variable,
              "give either it or --memory-limit");
  }
}

void check_memory_limit(const model::settings& settings, const environment& inherited) {
  if (!settings.memory_limit) {
    return;
  }
  require(settings.under_mps() && settings.backend == backend_kind::cuda,
          "memory-limit: only MPS can enforce it; allowed with sharing mps or mps-existing, on "
          "CUDA");
  require(!inherited.contains(mps_memory_variable),
          fmt::format("memory-limit: it would replace the limit that {} sets for this job",
                      mps_memory_variable));
}

/// A low estimate of what a process takes before it allocates anything. Most of a CUDA context is
/// local memory for each SM.
workloads::footprint context_footprint(const model::settings& settings, const device_info& device,
                                       const environment& inherited) {
  constexpr double mebibyte = 1 << 20;
  if (device.backend == backend_kind::host || workloads::traits_of(settings).takes_command) {
    return {};
  }
  const double share =
      device.backend == backend_kind::cuda ? mps_percent_in_force(settings, inherited) / 100 : 1;
  return {.host_bytes = 64 * mebibyte,
          .device_bytes = device.is_nvidia() ? 2 * mebibyte * device.units * share : 0};
}

void check_fits(double needed, double available, const std::string& where,
                const workloads::footprint& largest) {
  require(needed <= available,
          fmt::format("{}: the workers need {} of memory, but {} has {}; lower {}", largest.set_by,
                      bytes_text(needed), where, bytes_text(available), largest.lowered_by));
}

struct device_load {
  const device_info* device = nullptr;
  std::vector<placement*> workers;
  std::set<const workloads::workload_spec*> specs;
  double bytes = 0;
};

struct memory_account {
  double host_bytes = 0;
  workloads::footprint largest;  ///< Its settings are blamed if the sum does not fit.

  void add(const workloads::footprint& part, device_load& load) {
    const bool on_host = load.device->backend == backend_kind::host;
    load.bytes += on_host ? 0 : part.device_bytes;
    host_bytes += part.host_bytes + (on_host || load.device->integrated ? part.device_bytes : 0);
    largest = std::ranges::max(largest, part, {}, [](const workloads::footprint& each) {
      return each.host_bytes + each.device_bytes;
    });
  }
};

void check_mps_limits(const model::scenario& scenario, const device_load& load,
                      const environment& inherited) {
  const device_info& device = *load.device;
  if (!scenario.common.under_mps() || device.backend != backend_kind::cuda) {
    return;
  }
  const auto clients = static_cast<int>(load.workers.size());
  require(clients <= most_mps_clients(device),
          fmt::format("procs: MPS serves at most {} clients on {}, and this has {}; allowed: "
                      "fewer, or sharing threads",
                      most_mps_clients(device), device.label(), clients));
  int queues = 0;
  for (const placement* worker : load.workers) {
    const tenant_settings& settings =
        scenario.tenants[static_cast<std::size_t>(worker->tenant)].settings;
    queues += mps_queues_of(settings, inherited);
    // SMs are handed out in pairs.
    const int least_percent = (200 + device.units - 1) / device.units;
    require(settings.mps_percent >= least_percent || !device.is_nvidia(),
            fmt::format("mps-percent: {}% of {}'s {} units is less than the 2 that a client needs; "
                        "allowed: {} to 100",
                        settings.mps_percent, device.label(), device.units, least_percent));
  }
  require(queues <= most_mps_queues,
          fmt::format("hw-queues: {} MPS clients would take {} hardware queues on {}, and the "
                      "server has {}; allowed: up to {} each, or sharing threads",
                      clients, queues, device.label(), most_mps_queues, most_mps_queues / clients));
}

}  // namespace

std::set<int> private_mps_devices(const model::scenario& scenario) {
  std::set<int> used;
  for (const auto& [name, settings] : scenario.tenants) {
    if (settings.backend == backend_kind::cuda && scenario.common.sharing == sharing_mode::mps) {
      std::ranges::copy(settings.devices | std::views::take(settings.procs),
                        std::inserter(used, used.end()));
    }
  }
  return used;
}

std::vector<placement> place_workers(const model::scenario& scenario, const capacity& machine) {
  if (scenario.common.under_mps() && std::ranges::none_of(scenario.tenants, [](const tenant& each) {
        return each.settings.backend == backend_kind::cuda;
      })) {
    throw input_error(fmt::format(
        "sharing: MPS exists only on CUDA, and the back end is {}; allowed: processes, threads",
        name_of(scenario.tenants.front().settings.backend)));
  }
  std::vector<placement> workers;
  workers.reserve(static_cast<std::size_t>(scenario.worker_count()));  // the loads point into it
  std::map<std::string, device_load> loads;
  memory_account memory_used;
  // A private MPS daemon has only the devices in use, and numbers them from 0.
  const auto visible_as = [used = private_mps_devices(scenario)](const device_info& device) {
    return device.backend == backend_kind::cuda && !used.empty()
               ? static_cast<int>(std::distance(used.begin(), used.find(device.index)))
               : device.index;
  };
  for (int index = 0; const model::settings& settings : scenario.all_settings()) {
    check_variables(settings);
    check_memory_limit(settings, machine.variables);
    for (const int number : settings.devices) {
      const device_info& device = machine.device(settings.backend, number);
      require(settings.hw_queues <= device.max_hw_queues,
              fmt::format("hw-queues: {} cannot have {}; allowed: 1 to {}", device.label(),
                          settings.hw_queues.value_or(0), device.max_hw_queues));
      check_site_limits(settings, device, machine.variables);
    }
    const workloads::workload_spec& workload = workloads::workload_of(settings);
    const workloads::footprint memory = workloads::query_of(settings).footprint;

    for (int rank = 0; rank < settings.procs; ++rank) {
      const device_info& device = machine.device(
          settings.backend,
          settings.devices[static_cast<std::size_t>(rank) % settings.devices.size()]);
      device_load& load = loads[device.label()];
      load.device = &device;
      load.specs.insert(&workload);
      load.workers.push_back(&workers.emplace_back(placement{.tenant = index,
                                                             .rank = rank,
                                                             .device = device.index,
                                                             .visible_as = visible_as(device)}));
      memory_used.add(memory, load);
      if (scenario.common.sharing != sharing_mode::threads || load.workers.size() == 1) {
        memory_used.add(context_footprint(settings, device, machine.variables), load);
      }
    }
    ++index;
  }
  for (const auto& [label, load] : loads) {
    check_fits(load.bytes, static_cast<double>(load.device->memory_bytes), label,
               memory_used.largest);
    require(
        !load.device->exclusive || load.workers.size() == 1 ||
            scenario.common.sharing != sharing_mode::processes,
        fmt::format("procs: {} is in exclusive compute mode, so a second process cannot start on "
                    "it; allowed: 1, or sharing mps or threads",
                    label));
    check_mps_limits(scenario, load, machine.variables);
    for (const workloads::workload_spec* workload : load.specs) {
      workload->check_on_device(scenario, load.workers, *load.device);
    }
    assign_units(scenario, load.workers, *load.device, machine.variables);
  }
  if (machine.host_memory_bytes) {
    check_fits(memory_used.host_bytes, static_cast<double>(*machine.host_memory_bytes), "the host",
               memory_used.largest);
  }
  return workers;
}

}  // namespace cotenant::launcher
