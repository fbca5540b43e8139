#include "launcher/planning/placement.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "launcher/planning/unit_assignment.hpp"
#include "model/scenario/variables.hpp"
#include "model/scenario/work.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant {
namespace {

void check_variables(const settings& values) {
  for (const auto& entry : values.env) {
    const std::string name = entry.substr(0, entry.find('='));
    const auto refuse_if = [&](bool clashes, std::string_view instead) {
      if (clashes) {
        throw input_error(
            fmt::format("env: {} clashes with what the launcher sets; {}", name, instead));
      }
    };
    refuse_if(name.starts_with("COTENANT_"), "names that start with COTENANT_ are reserved");
    refuse_if(name.ends_with("_VISIBLE_DEVICES") || name == "CUDA_DEVICE_ORDER",
              "use --devices, or set it for the launcher itself");
    refuse_if(values.hw_queues && (name == cuda_queues_variable || name == hip_queues_variable),
              "give either it or --hw-queues");
    refuse_if(values.sharing == sharing_mode::mps && name == mps_pipe_variable,
              "use --sharing mps-existing");
    refuse_if(name == mps_percent_variable, "use --mps-percent");
    refuse_if(name == mps_priority_variable, "use --mps-priority");
  }
}

void check_runtime(const settings& values, const device_info& device) {
  if (values.hw_queues && *values.hw_queues > device.max_hw_queues) {
    throw input_error(fmt::format("hw-queues: {} cannot have {}; allowed: 1 to {}", device.label(),
                                  *values.hw_queues, device.max_hw_queues));
  }
}

/// Except on NVIDIA's cards a queue runs one kernel at a time, so a ring's would hold up the rest.
void check_ring_queues(const scenario& whole, const std::vector<placement*>& workers,
                       const device_info& device) {
  int streams = 0;
  bool has_ring = false;
  for (const placement* each : workers) {
    const settings& values = whole.tenants[static_cast<std::size_t>(each->tenant)].values;
    if (!values.masked()) {  // masked streams have queues of their own
      has_ring |= values.submit == submit_mode::ring;
      streams += values.streams_per_worker();
    }
  }
  constexpr int hip_default_queues = 4;
  const int queues = whole.common().hw_queues.value_or(
      device.backend == backend_kind::host ? device.units : hip_default_queues);
  if (has_ring && whole.common().sharing == sharing_mode::threads && streams > queues &&
      !device.is_nvidia()) {
    throw input_error(
        fmt::format("submit: a ring's kernel fills its hardware queue, and the threads' {} streams "
                    "share {}; allowed with hw-queues {}",
                    streams, counted(queues, "queue"), streams));
  }
}

void check_fits(double needed, double available, const std::string& where) {
  if (needed > available) {
    throw input_error(
        fmt::format("size: the workers' vectors need {} of memory, but {} has {}; lower size, "
                    "procs or inflight",
                    bytes_text(needed), where, bytes_text(available)));
  }
}

struct device_load {
  const device_info* device = nullptr;
  std::vector<placement*> workers;
  double bytes = 0;
};

}  // namespace

std::vector<placement> place_workers(const scenario& whole, const capacity& machine) {
  if (whole.common().under_mps() && std::ranges::none_of(whole.tenants, [](const tenant& each) {
        return each.values.backend == backend_kind::cuda;
      })) {
    throw input_error(fmt::format(
        "sharing: MPS exists only on CUDA, and the back end is {}; allowed: processes, threads",
        name_of(whole.common().backend)));
  }
  std::vector<placement> workers;
  workers.reserve(static_cast<std::size_t>(whole.worker_count()));  // the loads point into it
  std::map<std::string, device_load> loads;
  double host_bytes = 0;
  for (int index = 0; const tenant& each : whole.tenants) {
    const settings& values = each.values;
    check_variables(values);
    for (const int device : values.devices) {
      check_runtime(values, machine.device(values.backend, device));
    }
    const footprint memory = footprint_of(values);
    for (int rank = 0; rank < values.procs; ++rank) {
      const device_info& device = machine.device(
          values.backend, values.devices[static_cast<std::size_t>(rank) % values.devices.size()]);
      device_load& load = loads[device.label()];
      load.device = &device;
      load.workers.push_back(
          &workers.emplace_back(placement{.tenant = index, .rank = rank, .device = device.index}));
      (device.backend == backend_kind::host ? host_bytes : load.bytes) += memory.device_bytes;
      host_bytes += memory.host_bytes;
    }
    ++index;
  }
  for (const auto& [label, load] : loads) {
    check_fits(load.bytes, static_cast<double>(load.device->memory_bytes), label);
    if (load.device->exclusive && load.workers.size() > 1 &&
        whole.common().sharing == sharing_mode::processes) {
      throw input_error(
          fmt::format("procs: {} is in exclusive compute mode, so a second process cannot start on "
                      "it; allowed: 1, or sharing mps or threads",
                      label));
    }
    check_ring_queues(whole, load.workers, *load.device);
    assign_units(whole, load.workers, *load.device);
  }
  if (machine.host_memory_bytes) {
    check_fits(host_bytes, static_cast<double>(*machine.host_memory_bytes), "the host");
  }
  return workers;
}

}  // namespace cotenant
