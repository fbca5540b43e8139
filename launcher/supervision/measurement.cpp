#include "launcher/supervision/measurement.hpp"

#include <map>
#include <set>

#include <fmt/format.h>

#include "launcher/endings.hpp"
#include "launcher/system/kfd.hpp"
#include "launcher/system/process_table.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

// The window is published at least this long before it opens, so that no query is missed.
constexpr std::chrono::milliseconds least_notice{10};

/// Watches AMD's kernel driver across a window, for the devices that have one.
class kfd_watch {
 public:
  kfd_watch(worker_launcher& launcher, const model::job& job, const worker_processes& workers) {
    for (std::size_t worker = 0; worker < job.workers.size(); ++worker) {
      const device_info& device = launcher.device_of(job, worker);
      if (device.backend != backend_kind::hip) {
        continue;
      }
      const auto [entry, is_new] = devices_.try_emplace(device.label());
      if (is_new) {
        entry->second.node = find_kfd_node(device.pci_address.value_or(""));
      }
      if (std::ranges::count(entry->second.pids, workers.pid_of(worker)) == 0) {
        entry->second.pids.push_back(workers.pid_of(worker));
      }
    }
    for (auto& [label, each] : devices_) {
      if (each.node) {
        each.evicted_before = read_kfd_queues(*each.node, each.pids).evicted_ms;
      }
    }
  }

  void add_to(std::map<std::string, device_conditions>& conditions) const {
    for (const auto& [label, each] : devices_) {
      if (!each.node) {
        continue;
      }
      kfd_record record = read_kfd_queues(*each.node, each.pids);
      record.evicted_ms = record.evicted_ms && each.evicted_before
                              ? std::optional{*record.evicted_ms - *each.evicted_before}
                              : std::nullopt;
      if (record.processes) {
        conditions[label].foreign_processes =
            std::max(*record.processes - static_cast<int>(each.pids.size()), 0);
      }
      conditions[label].kfd = std::move(record);
    }
  }

 private:
  struct watched {
    std::optional<kfd_node> node;
    std::vector<int> pids;
    std::optional<double> evicted_before;
  };

  std::map<std::string, watched> devices_;
};

bool reports_device_use(const model::job& job, std::size_t worker) {
  return workloads::workload_of(job.settings_of(worker)).traits().reports_device_use;
}

worker_result collect_worker(worker_launcher& launcher, const model::job& job,
                             const worker_processes& workers, std::size_t index,
                             const json& report) {
  const device_info& device = launcher.device_of(job, index);
  const ipc::tally& counters = workers.counters_of(index);
  auto result = report.at("worker").get<worker_result>();
  const auto expected = device.id();
  const model::placement& placement = job.workers[index];
  const bool reported = reports_device_use(job, index);
  if (!reported) {
    // It cannot say where it ran, so this is what its environment led it to.
    result = {.pid = result.pid,
              .device_id = expected,
              .cus = {.asked = placement.units_asked,
                      .granted = placement.units.empty() ? placement.units_asked
                                                         : static_cast<int>(placement.units.size()),
                      .shared = placement.units_shared}};
  }
  if (result.device_id != expected) {
    throw input_error(fmt::format("it ran on {} instead of {}",
                                  result.device_id.value_or("an unknown device"),
                                  expected.value_or("the host")));
  }

  result.tenant = job.workers[index].tenant;
  result.device = device.label();
  result.queries = counters.queries;
  if (!result.plausible()) {
    throw input_error("its count of queries or of bytes is impossible");
  }
  result.latency = latency_histogram{counters.latency};
  result.unfinished = counters.unfinished;
  result.late_starts = counters.late_starts;
  if (reported) {
    result.submit_share =
        to_seconds(counters.submitting) / to_seconds(job.scenario.common.duration);
  }
  // Threads are charged equal parts of their process, whose runtime's threads belong to none.
  const double sharers = job.scenario.common.sharing == sharing_mode::threads
                             ? static_cast<double>(job.workers.size())
                             : 1;
  if (counters.cpu_span.count() > 0) {
    result.cpu_cores_used = to_seconds(counters.cpu_time) / to_seconds(counters.cpu_span) / sharers;
  }
  return result;
}

/// A worker that does not report its use of the device is looked up in the private daemon.
std::set<std::size_t> unreported_mps_clients(worker_launcher& launcher, const model::job& job,
                                             const worker_processes& workers) {
  std::set<std::size_t> confirmed;
  if (job.scenario.common.sharing != sharing_mode::mps ||
      !workloads::any_workload(job.scenario, &workloads::workload_traits::reports_device_use,
                               false)) {
    return confirmed;
  }
  const auto clients = launcher.mps_daemon_of(job).clients();
  for (std::size_t index = 0; index < job.workers.size(); ++index) {
    if (reports_device_use(job, index) || job.settings_of(index).backend != backend_kind::cuda) {
      continue;
    }
    if (std::ranges::none_of(
            clients, [&](int client) { return descends_from(client, workers.pid_of(index)); })) {
      throw trial_failure(
          fmt::format("worker {} (pid {}) is not an MPS client while running: it uses no CUDA, or "
                      "CUDA did not reach the daemon",
                      index, workers.pid_of(index)));
    }
    confirmed.insert(index);
  }
  return confirmed;
}

void collect_trial(worker_launcher& launcher, const model::job& job, worker_processes& workers,
                   trial& measured) {
  const ipc::window window = open_window(workers, job.scenario.common);
  const auto mps_clients = unreported_mps_clients(launcher, job, workers);
  std::map<std::string, device_conditions> conditions;
  const kfd_watch kfd{launcher, job, workers};
  workers.await(window.closes);
  kfd.add_to(conditions);
  close_window(workers, window);

  for (std::size_t index = 0; index < job.workers.size(); ++index) {
    workers.read_report(index, [&](const json& report) {
      worker_result& added =
          measured.workers.emplace_back(collect_worker(launcher, job, workers, index, report));
      added.backlogged =
          job.settings_of(index).paced() && workers.counters_of(index).last_caught_up <
                                                window.opens + ((window.closes - window.opens) / 4);
      if (mps_clients.contains(index)) {
        added.mps_client = true;
      }
      if (report.contains("conditions")) {
        // What the launcher has read from the kernel's driver stands.
        const auto sensed = report.at("conditions").get<device_conditions>();
        device_conditions& known = conditions[added.device];
        known.throttle_reasons = sensed.throttle_reasons;
        known.foreign_processes =
            known.foreign_processes ? known.foreign_processes : sensed.foreign_processes;
      }
    });
  }
  for (auto& [label, each] : conditions) {
    measured.conditions.emplace_back(std::move(each)).device = label;
  }
  measured.window_s = to_seconds(window.closes - window.opens);
  measured.verified =
      !workloads::any_workload(job.scenario, &workloads::workload_traits::verified, false);
}

}  // namespace

ipc::window open_window(worker_processes& workers, const scenario_settings& common) {
  workers.await(ipc::phase::ready);
  workers.controls().advance(ipc::directive::run);
  workers.await(ipc::phase::running);
  const ipc::instant warm_up_begins = ipc::now();
  const ipc::instant opens = warm_up_begins + std::max<nanoseconds>(common.warmup, least_notice);
  const ipc::window window{
      .opens = opens, .closes = opens + common.duration, .warm_up_begins = warm_up_begins};
  workers.controls().publish(window);
  if (ipc::now() >= opens) {
    throw trial_failure("the launcher was held up past the opening of the window; raise --warmup");
  }
  return window;
}

void close_window(worker_processes& workers, const ipc::window& window) {
  workers.await(window.closes);
  workers.await(ipc::phase::measured);
  workers.controls().advance(ipc::directive::finish);
  workers.await_exit();
}

trial measure_trial(worker_launcher& launcher, const model::scenario& scenario, int repeat) {
  try {
    const model::job job = launcher.job_for(scenario, repeat);
    trial measured{.repeat = repeat};
    launcher.run(job, worker_role::measure, [&](worker_processes& workers) {
      collect_trial(launcher, job, workers, measured);
    });
    return measured;
  } catch (const std::runtime_error& error) {
    return {.repeat = repeat, .error = error.what()};
  }
}

}  // namespace cotenant::launcher
