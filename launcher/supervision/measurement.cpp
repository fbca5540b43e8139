#include "launcher/supervision/measurement.hpp"

#include <map>
#include <numeric>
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
// An overloaded worker has up to 2 s to give up its backlog, which is not starvation.
constexpr std::chrono::seconds least_starvation{3};

/// Watches AMD's kernel driver across a window, for the devices that have one.
class kfd_watch {
 public:
  kfd_watch(worker_launcher& launcher, const model::job& job, const worker_processes& workers,
            const std::vector<std::size_t>& slots) {
    for (std::size_t worker = 0; worker < job.workers.size(); ++worker) {
      const device_info& device = launcher.device_of(job, worker);
      if (device.backend != backend_kind::hip) {
        continue;
      }
      const auto [entry, is_new] = devices_.try_emplace(device.label());
      if (is_new) {
        entry->second.node = find_kfd_node(device.pci_address.value_or(""));
      }
      if (std::ranges::count(entry->second.pids, workers.pid_of(slots[worker])) == 0) {
        entry->second.pids.push_back(workers.pid_of(slots[worker]));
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
                             const ipc::tally& counters, std::size_t index, const json& report) {
  const device_info& device = launcher.device_of(job, index);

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
  result.starved = counters.starved != 0;
  result.service = counters.service;
  result.carried_in_s = to_seconds(counters.carried_in);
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
                                             const worker_processes& workers,
                                             const std::vector<std::size_t>& slots) {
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
    if (std::ranges::none_of(clients, [&](int client) {
          return descends_from(client, workers.pid_of(slots[index]));
        })) {
      throw trial_failure(
          fmt::format("worker {} (pid {}) is not an MPS client while running: it uses no CUDA, or "
                      "CUDA did not reach the daemon",
                      index, workers.pid_of(slots[index])));
    }
    confirmed.insert(index);
  }
  return confirmed;
}

/// The first release's client library would ignore what it does not know, and measure wrongly.
void check_versions(const model::job& job, const worker_processes& workers,
                    const std::vector<std::size_t>& slots) {
  for (std::size_t index = 0; index < slots.size(); ++index) {
    const model::placement& placement = job.workers[index];
    if (placement.rank == 0 &&
        workers.version_of(slots[index]) <
            contract_for(job.scenario, static_cast<std::size_t>(placement.tenant), job.seed)
                .needs_version) {
      throw trial_failure(ipc::client_too_old);
    }
  }
}

}  // namespace

trial measure_window(worker_launcher& launcher, const model::job& job, worker_processes& workers,
                     const std::vector<std::size_t>& slots) {
  window_run run{workers, slots, job.scenario.common};
  const ipc::window& window = run.window();
  check_versions(job, workers, slots);
  const auto mps_clients = unreported_mps_clients(launcher, job, workers, slots);
  std::map<std::string, device_conditions> conditions;
  const kfd_watch kfd{launcher, job, workers, slots};
  workers.await(window.closes);
  kfd.add_to(conditions);
  run.close();

  trial measured{.seed = job.seed};

  for (std::size_t index = 0; index < job.workers.size(); ++index) {
    const ipc::tally& counters = workers.counters_of(slots[index]);
    workers.read_report(slots[index], [&](const json& report) {
      worker_result& added =
          measured.workers.emplace_back(collect_worker(launcher, job, counters, index, report));
      added.backlogged =
          job.settings_of(index).paced() &&
          counters.last_caught_up < window.opens + ((window.closes - window.opens) / 4);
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
  return measured;
}

window_run::window_run(worker_processes& workers, std::vector<std::size_t> slots,
                       const scenario_settings& common)
    : workers_(&workers), slots_(std::move(slots)) {
  workers.await(ipc::phase::ready);
  const ipc::instant released = ipc::now();
  workers.controls().advance(ipc::directive::run);
  workers.await(ipc::phase::running);

  const ipc::instant warm_up_begins = ipc::now();
  const ipc::instant opens = warm_up_begins + std::max<nanoseconds>(common.warmup, least_notice);
  window_ = {.opens = opens, .closes = opens + common.duration, .warm_up_begins = warm_up_begins};
  workers.controls().publish(window_);
  if (ipc::now() >= opens) {
    throw trial_failure("the launcher was held up past the opening of the window; raise --warmup");
  }
  // A query that is merely long has shown that in the first round of queries.
  starvation_limit_ =
      std::min(std::max<nanoseconds>(least_starvation, 4 * (warm_up_begins - released)),
               workers.hang_timeout() / 2);
}

void window_run::close() {
  workers_->await(window_.closes);
  // A starved worker finishes only once the others stop, so it is not waited for without end.
  workers_->await_stragglers(ipc::phase::measured, slots_, starvation_limit_);
  workers_->controls().stop_round();
  if (std::ranges::any_of(slots_,
                          [&](std::size_t slot) { return workers_->version_of(slot) < 2; })) {
    workers_->await(ipc::phase::measured);
    workers_->controls().advance(ipc::directive::finish);  // the only stop that it knows
  }
  workers_->await(ipc::phase::done);
}

std::vector<std::size_t> all_slots(const model::job& job) {
  std::vector<std::size_t> slots(job.workers.size());
  std::iota(slots.begin(), slots.end(), 0);
  return slots;
}

void dismiss(worker_processes& workers) {
  workers.controls().advance(ipc::directive::finish);
  workers.await_exit();
}

}  // namespace cotenant::launcher
