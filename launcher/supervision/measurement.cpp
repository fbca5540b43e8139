#include "launcher/supervision/measurement.hpp"

#include <map>
#include <set>

#include <fmt/format.h>

#include "launcher/endings.hpp"
#include "launcher/system/kfd.hpp"
#include "launcher/system/process_table.hpp"
#include "model/support/json.hpp"

namespace cotenant {
namespace {

// The window is published at least this long before it opens, so that no query is missed.
constexpr std::chrono::milliseconds least_notice{10};

/// Watches AMD's kernel driver across a window, for the devices that have one.
class kfd_watch {
 public:
  kfd_watch(rig& machine, const job& order, const crew& workers) {
    for (std::size_t worker = 0; worker < order.workers.size(); ++worker) {
      const device_info& device = machine.device_of(order, worker);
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

worker_result collect_worker(rig& machine, const job& order, const crew& workers, std::size_t index,
                             const json& report) {
  const device_info& device = machine.device_of(order, index);
  const tally& counters = workers.counters_of(index);
  auto result = report.at("worker").get<worker_result>();
  const auto expected = device.id();
  const placement& place = order.workers[index];
  const bool own_program = order.settings_of(index).own_program();
  if (own_program) {
    // It cannot say where it ran, so this is what its environment led it to.
    result = {.pid = result.pid,
              .device_id = expected,
              .cus = {.asked = place.units_asked,
                      .granted = place.units.empty() ? place.units_asked
                                                     : static_cast<int>(place.units.size()),
                      .shared = place.units_shared}};
  }
  if (result.device_id != expected) {
    throw input_error(fmt::format("it ran on {} instead of {}",
                                  result.device_id.value_or("an unknown device"),
                                  expected.value_or("the host")));
  }

  result.tenant = order.workers[index].tenant;
  result.device = device.label();
  result.queries = counters.queries;
  if (!result.plausible()) {
    throw input_error("its count of queries or of bytes is impossible");
  }
  result.latency = latency_histogram{counters.latency};
  result.unfinished = counters.unfinished;
  result.late_starts = counters.late_starts;
  if (!own_program) {
    result.submit_share =
        to_seconds(counters.submitting) / to_seconds(order.whole.common().duration);
  }
  // Threads are charged equal parts of their process, whose runtime's threads belong to none.
  const double sharers = order.whole.common().sharing == sharing_mode::threads
                             ? static_cast<double>(order.workers.size())
                             : 1;
  if (counters.cpu_span.count() > 0) {
    result.cpu_cores_used = to_seconds(counters.cpu_time) / to_seconds(counters.cpu_span) / sharers;
  }
  return result;
}

/// A program cannot be made to ask the driver, so the private daemon is asked instead.
std::set<std::size_t> programs_under_mps(rig& machine, const job& order, const crew& workers) {
  std::set<std::size_t> confirmed;
  if (order.whole.common().sharing != sharing_mode::mps || !order.whole.has_program()) {
    return confirmed;
  }
  const auto clients = machine.mps_daemon_of(order).clients();
  for (std::size_t index = 0; index < order.workers.size(); ++index) {
    if (!order.settings_of(index).own_program() ||
        order.settings_of(index).backend != backend_kind::cuda) {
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

void conduct_trial(rig& machine, const job& order, crew& workers, trial& measured) {
  const window counted = open_window(workers, order.whole.common());
  const auto mps_clients = programs_under_mps(machine, order, workers);
  std::map<std::string, device_conditions> conditions;
  const kfd_watch kfd{machine, order, workers};
  workers.await(counted.closes);
  kfd.add_to(conditions);
  close_window(workers, counted);

  for (std::size_t index = 0; index < order.workers.size(); ++index) {
    workers.read_report(index, [&](const json& report) {
      worker_result& added =
          measured.workers.emplace_back(collect_worker(machine, order, workers, index, report));
      added.backlogged = order.settings_of(index).paced() &&
                         workers.counters_of(index).last_caught_up <
                             counted.opens + ((counted.closes - counted.opens) / 4);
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
  measured.window_s = to_seconds(counted.closes - counted.opens);
  measured.verified = !order.whole.has_program();
}

}  // namespace

window open_window(crew& workers, const settings& common) {
  workers.await(phase::ready);
  workers.controls().advance(directive::run);
  workers.await(phase::running);
  const instant warm_up_begins = now();
  const instant opens = warm_up_begins + std::max<nanoseconds>(common.warmup, least_notice);
  const window counted{
      .opens = opens, .closes = opens + common.duration, .warm_up_begins = warm_up_begins};
  workers.controls().publish(counted);
  if (now() >= opens) {
    throw trial_failure("the launcher was held up past the opening of the window; raise --warmup");
  }
  return counted;
}

void close_window(crew& workers, const window& counted) {
  workers.await(counted.closes);
  workers.await(phase::measured);
  workers.controls().advance(directive::finish);
  workers.await_exit();
}

trial measure_trial(rig& machine, const scenario& whole, int repeat) {
  try {
    const job order = machine.job_for(whole, repeat);
    trial measured{.repeat = repeat};
    machine.run(order, worker_role::measure,
                [&](crew& workers) { conduct_trial(machine, order, workers, measured); });
    return measured;
  } catch (const std::runtime_error& error) {
    return {.repeat = repeat, .error = error.what()};
  }
}

}  // namespace cotenant
