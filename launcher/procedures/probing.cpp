#include "launcher/procedures/probing.hpp"

#include <map>
#include <set>

#include <fmt/format.h>

#include "analysis/causes/auto_slices.hpp"
#include "analysis/statistics/turns.hpp"
#include "launcher/endings.hpp"
#include "launcher/system/kfd.hpp"
#include "launcher/system/messages.hpp"
#include "model/results/records.hpp"
#include "model/support/json.hpp"

namespace cotenant {
namespace {

/// Only what decides how the runtime sets a process up.
settings probe_settings(const settings& from, std::size_t rank = 0) {
  settings values = default_settings();
  values.backend = from.backend;
  values.devices = {from.devices.at(rank)};
  values.hw_queues = from.hw_queues;
  values.sharing = from.sharing;
  if (from.under_mps() && from.backend != backend_kind::cuda) {
    values.sharing = sharing_mode::processes;
  }
  values.env = from.env;
  values.timeout = from.timeout;
  values.size = values.streams;
  return values;
}

void run_probe(rig& machine, const settings& values, probe_depth depth,
               const std::function<void(const json&)>& read) {
  job order = machine.job_for(single_tenant(values), 0);
  order.depth = depth;

  machine.run(order, worker_role::probe, [&](crew& workers) {
    if (depth == probe_depth::turns) {
      workers.await(phase::ready);
      workers.controls().advance(directive::run);
    }
    workers.await_exit();
    for (std::size_t index = 0; index < order.workers.size(); ++index) {
      workers.read_report(index, read);
    }
  });
}

void probe_turns(rig& machine, settings values, device_probe& into) {
  values.procs = 2;
  values.wait = wait_mode::block;  // on the host, a spinning worker would take its kernel's CPU
  std::vector<clock_watch> watches;
  std::optional<double> ticks_per_s;
  run_probe(machine, values, probe_depth::turns, [&](const json& report) {
    watches.push_back({report.at("began"), report.at("ended"), report.at("gaps")});
    read_field(report, "ticks_per_s", ticks_per_s);
  });
  read_turns(watches.at(0), watches.at(1), ticks_per_s, into);
}

class point_prober {
 public:
  point_prober(rig& machine, journal& record) : machine_(&machine), record_(&record) {}

  void probe_ceilings(const settings& values, std::size_t rank, bool with_turns) {
    // The device itself, whatever this point does to it. In exclusive mode a site's daemon holds
    // it.
    settings plain = probe_settings(values, rank);
    plain.hw_queues.reset();
    plain.env.clear();
    if (plain.sharing != sharing_mode::mps_existing) {
      plain.sharing = sharing_mode::processes;
    }
    const std::string label =
        machine_->devices().device(plain.backend, plain.devices.front()).label();
    if (std::ranges::count(record_->contents().runs.front().probes, label, &device_probe::device) !=
            0 ||
        !tried_.insert(label).second) {
      return;
    }
    if (const auto found = attempt(plain, probe_depth::ceilings, with_turns)) {
      record_->add(probe_record(*found));
    }
  }

  void probe_queues(std::size_t point, std::size_t tenant) {
    const settings& values = record_->contents().points[point].whole.tenants[tenant].values;
    // On HIP each masked stream has a queue of its own, outside the pool.
    if (record_->contents().points[point].queues_of(tenant) ||
        (values.masked() && values.backend == backend_kind::hip)) {
      return;
    }
    settings own = probe_settings(values);
    if (own.sharing == sharing_mode::threads) {
      own.sharing = sharing_mode::processes;
    }
    if (!queues_.contains(identity_of(single_tenant(own)))) {
      attempt(own, probe_depth::queues, false);
    }
    if (const auto count = queues_[identity_of(single_tenant(own))]) {
      record_->add(queues_record(point, tenant, *count));
    }
  }

 private:
  std::optional<device_probe> attempt(const settings& values, probe_depth depth, bool with_turns) {
    auto& queues = queues_[identity_of(single_tenant(values))];
    try {
      device_probe found = probe_device(*machine_, values, depth, with_turns);
      queues = found.hw_queues;
      return found;
    } catch (const std::runtime_error& error) {
      tell(
          fmt::format("launcher: a probe failed, so the findings will say less: {}", error.what()));
      return std::nullopt;
    }
  }

  rig* machine_;
  journal* record_;
  std::set<std::string> tried_;
  std::map<std::string, std::optional<int>> queues_;
};

}  // namespace

device_probe probe_device(rig& machine, const settings& values, probe_depth depth,
                          bool with_turns) {
  const settings own = probe_settings(values);
  const device_info& device = machine.devices().device(own.backend, own.devices.front());
  device_probe found;
  run_probe(machine, own, depth, [&](const json& report) {
    if (report.get_to(found).hw_queues.value_or(1) < 1) {
      throw input_error("its count of queues is impossible");
    }
  });
  found.device = device.label();
  found.mask_granularity = device.mask_granularity;
  if (with_turns && (!device.exclusive || own.sharing != sharing_mode::processes)) {
    probe_turns(machine, own, found);
  }
  if (const auto node = device.backend == backend_kind::hip
                            ? find_kfd_node(device.pci_address.value_or(""))
                            : std::nullopt) {
    found.kfd = read_kfd_queues(*node, {});
  }
  return found;
}

void choose_slices(rig& machine, journal& record, const std::vector<std::size_t>& points) {
  point_prober prober{machine, record};
  for (const std::size_t index : points) {
    const point& planned = record.contents().points[index];
    for (std::size_t tenant = 0; !planned.refusal && tenant < planned.whole.tenants.size();
         ++tenant) {
      const settings& values = planned.whole.tenants[tenant].values;
      if (!values.slices_itself() || values.slices.count) {
        continue;
      }
      prober.probe_ceilings(values, 0, false);
      const device_info& device = machine.devices().device(values.backend, values.devices.front());
      const auto chosen =
          best_slicing(values, device, record.contents().runs.front().probe_of(device));
      if (!chosen) {
        throw trial_failure(
            "slices: auto needs the device's ceilings, which could not be measured; give a number");
      }
      record.add(slices_record(index, tenant, chosen->count, chosen->taper));
    }
  }
}

void probe_for_points(rig& machine, journal& record, const std::vector<std::size_t>& points) {
  const auto& planned = record.contents().points;
  const bool any_take_turns = std::ranges::any_of(points, [&](std::size_t index) {
    return planned[index].whole.worker_count() > 1 &&
           planned[index].whole.common().sharing == sharing_mode::processes;
  });
  point_prober prober{machine, record};
  for (const std::size_t index : points) {
    if (planned[index].refusal) {
      continue;
    }
    for (std::size_t number = 0; const tenant& each : planned[index].whole.tenants) {
      for (std::size_t rank = 0; rank < each.values.devices.size(); ++rank) {
        prober.probe_ceilings(each.values, rank,
                              any_take_turns && each.values.backend != backend_kind::host);
      }
      prober.probe_queues(index, number++);
    }
  }
}

}  // namespace cotenant
