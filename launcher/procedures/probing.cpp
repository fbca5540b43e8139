#include <map>
#include <set>

#include "analysis/causes/turns.hpp"
#include "launcher/endings.hpp"
#include "launcher/procedures/procedures.hpp"
#include "launcher/storage/records.hpp"
#include "launcher/system/kfd.hpp"
#include "launcher/system/messages.hpp"
#include "model/scenario/site_limits.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {
namespace {

/// The settings of a probe: the defaults, and those that decide how the runtime sets up a process.
model::settings probe_settings(const model::settings& from, std::size_t rank = 0) {
  model::settings settings = workloads::default_settings();
  for (const setting_spec& spec : workloads::setting_table()) {
    if (spec.sets_up_probes) {
      spec.set(settings, spec.get(from));
    }
  }
  settings.devices = {from.devices.at(rank)};
  if (from.under_mps() && from.backend != backend_kind::cuda) {
    settings.sharing = sharing_mode::processes;
  }

  return settings;
}

void run_probe(worker_launcher& launcher, const model::settings& settings, probe_depth depth,
               const std::function<void(const json&)>& read) {
  model::job job = launcher.planner().place(single_tenant(settings));
  job.depth = depth;

  launcher.run(launcher.planner().plan(job, worker_role::probe), [&](worker_processes& workers) {
    if (depth == probe_depth::turns) {
      workers.await(ipc::phase::ready);
      workers.controls().advance(ipc::directive::run);
    }
    workers.await_exit();
    for (std::size_t index = 0; index < job.workers.size(); ++index) {
      workers.read_report(index, read);
    }
  });
}

void probe_turns(worker_launcher& launcher, model::settings settings, device_probe& into) {
  settings.procs = 2;
  settings.wait = wait_mode::block;  // on the host, a spinning worker would take its kernel's CPU
  std::vector<analysis::clock_watch> watches;
  std::optional<double> ticks_per_s;
  run_probe(launcher, settings, probe_depth::turns, [&](const json& report) {
    watches.push_back({report.at("began"), report.at("ended"), report.at("gaps")});
    read_field(report, "ticks_per_s", ticks_per_s);
  });
  analysis::read_turns(watches.at(0), watches.at(1), ticks_per_s, into);
}

class point_prober {
 public:
  explicit point_prober(const run_context& context) : context_(context) {}

  void probe_ceilings(const model::settings& settings, std::size_t rank, bool with_turns) {
    // Ceilings are the device's own, so the point's settings are dropped. MPS is kept only where
    // the site needs it: its daemon may hold the device, and its share limits only MPS clients.
    model::settings plain = probe_settings(settings, rank);
    plain.hw_queues.reset();
    plain.env.clear();
    if (plain.sharing != sharing_mode::mps_existing &&
        !(plain.under_mps() && site_mps_percent(inherited_environment()))) {
      plain.sharing = sharing_mode::processes;
    }
    const std::string label =
        context_.launcher.devices().device(plain.backend, plain.devices.front()).label();
    if (std::ranges::count(context_.results().runs.front().probes, label, &device_probe::device) !=
            0 ||
        !tried_.insert(label).second) {
      return;
    }
    if (const auto found = attempt(plain, probe_depth::ceilings, with_turns)) {
      context_.journal.add(probe_record(*found));
    }
  }

  void probe_queues(std::size_t point, std::size_t tenant) {
    const model::settings& settings = context_.results().points[point].scenario.settings_of(tenant);
    // On HIP each masked stream has a queue of its own, outside the pool.
    if (context_.results().points[point].queues_of(tenant) ||
        (settings.masked() && settings.backend == backend_kind::hip)) {
      return;
    }
    model::settings own = probe_settings(settings);
    if (own.sharing == sharing_mode::threads) {
      own.sharing = sharing_mode::processes;
    }
    const std::string identity = workloads::identity_of(single_tenant(own));
    if (!queues_.contains(identity)) {
      attempt(own, probe_depth::queues, false);
    }
    if (const auto count = queues_[identity]) {
      context_.journal.add(queues_record(point, tenant, *count));
    }
  }

 private:
  std::optional<device_probe> attempt(const model::settings& settings, probe_depth depth,
                                      bool with_turns) {
    auto& queues = queues_[workloads::identity_of(single_tenant(settings))];
    try {
      device_probe found = probe_device(context_.launcher, settings, depth, with_turns);
      queues = found.hw_queues;
      return found;
    } catch (const std::runtime_error& error) {
      complain("a probe failed, so the findings will say less: {}", error.what());
      return std::nullopt;
    }
  }

  run_context context_;
  std::set<std::string> tried_;
  std::map<std::string, std::optional<int>> queues_;
};

}  // namespace

device_probe probe_device(worker_launcher& launcher, const model::settings& settings,
                          probe_depth depth, bool with_turns) {
  const model::settings own = probe_settings(settings);
  const device_info& device = launcher.devices().device(own.backend, own.devices.front());
  device_probe found;
  run_probe(launcher, own, depth, [&](const json& report) {
    require(report.get_to(found).hw_queues.value_or(1) >= 1, "its count of queues is impossible");
  });
  found.device = device.label();
  found.mask_granularity = device.mask_granularity;
  if (with_turns && (!device.exclusive || own.sharing != sharing_mode::processes)) {
    probe_turns(launcher, own, found);
  }
  if (const auto node = find_kfd_node(device)) {
    found.kfd = read_kfd_queues(*node, {});
  }
  return found;
}

device_probe ceilings_for(const run_context& context, const model::settings& settings) {
  point_prober{context}.probe_ceilings(settings, 0, false);
  return context.results().runs.front().probe_of(
      context.launcher.devices().device(settings.backend, settings.devices.front()));
}

void probe_for_points(const run_context& context, const std::vector<std::size_t>& points,
                      bool more_may_follow) {
  const auto& planned = context.results().points;
  const bool any_take_turns =
      more_may_follow || std::ranges::any_of(points, [&](std::size_t index) {
        return planned[index].scenario.worker_count() > 1 &&
               planned[index].scenario.common.sharing == sharing_mode::processes;
      });
  point_prober prober{context};
  for (const std::size_t index : points) {
    if (planned[index].refusal || planned[index].scenario.common.is_predicted()) {
      continue;
    }
    for (std::size_t tenant = 0; tenant < planned[index].scenario.tenants.size(); ++tenant) {
      const model::settings each = planned[index].scenario.settings_of(tenant);
      if (workloads::traits_of(each).is_external) {
        continue;
      }
      for (std::size_t rank = 0; rank < each.devices.size(); ++rank) {
        prober.probe_ceilings(each, rank, any_take_turns && each.backend != backend_kind::host);
      }
      prober.probe_queues(index, tenant);
    }
  }
}

}  // namespace cotenant::launcher
