#include "launcher/supervision/measurement.hpp"

#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "launcher/endings.hpp"
#include "launcher/sensors/device_watch.hpp"
#include "launcher/supervision/observers/confirmation.hpp"
#include "launcher/supervision/observers/injection.hpp"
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

constexpr std::chrono::milliseconds sampling_interval{250};

using watches = std::map<std::string, device_watch>;

watches watches_for(worker_launcher& launcher, const model::job& job) {
  watches all;
  for (std::size_t worker = 0; worker < job.workers.size(); ++worker) {
    const device_info& device = launcher.device_of(job, worker);
    all.try_emplace(device.label(), device);
  }
  return all;
}

bool reports_device_use(const model::job& job, std::size_t worker) {
  return workloads::workload_of(job.settings_of(worker)).traits().reports_device_use;
}

/// The processes that should have a device open, those that sit this window out included.
own_processes processes_on(const std::string& device, worker_launcher& launcher,
                           const model::job& started, worker_processes& workers) {
  const auto attached = workers.observers().still_attached();
  own_processes own{.under_mps = started.scenario.common.under_mps()};
  for (std::size_t worker = 0; worker < started.workers.size(); ++worker) {
    if (launcher.device_of(started, worker).label() == device) {
      const auto seen = static_cast<int>(std::ranges::count(attached | std::views::values, worker));
      const bool may_use_no_gpu =
          is_observed(started.settings_of(worker)) && !reports_device_use(started, worker);
      own.count += std::max(seen, may_use_no_gpu ? 0 : 1);
    }
  }
  own.count = started.scenario.common.sharing == sharing_mode::threads ? 1 : own.count;
  return own;
}

std::vector<device_conditions> watch_window(watches& devices, worker_processes& workers,
                                            const ipc::window& window) {
  // NVML's counters can be 200 ms old, which must not reach back to before the load began.
  constexpr std::chrono::milliseconds counter_lag{200};
  const ipc::instant begins = std::clamp(window.warm_up_begins + counter_lag, window.opens,
                                         window.opens + ((window.closes - window.opens) / 3));
  workers.await(begins);
  std::ranges::for_each(devices | std::views::values, &device_watch::begin);
  for (ipc::instant time = begins; time < window.closes;) {
    time = std::min(time + sampling_interval, window.closes);
    workers.await(time);
    std::ranges::for_each(devices | std::views::values, &device_watch::sample);
  }
  std::vector<device_conditions> all;
  for (auto& [label, device] : devices) {
    if (auto conditions = device.end()) {
      all.push_back(std::move(*conditions));
    }
  }
  return all;
}

worker_result collect_worker(worker_launcher& launcher, const model::job& job,
                             const ipc::tally& counters, std::size_t index, const json& report,
                             const worker_result& confirmed) {
  const device_info& device = launcher.device_of(job, index);

  auto result = report.at("worker").get<worker_result>();
  const auto expected = device.id();
  const bool reported = reports_device_use(job, index);
  if (!reported) {
    const int pid = result.pid;
    result = confirmed;
    result.pid = pid;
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

trial measure_window(worker_launcher& launcher, const model::job& job, const model::job& started,
                     worker_processes& workers, const std::vector<std::size_t>& slots) {
  watches devices = watches_for(launcher, job);
  window_run run{workers, slots, job.scenario.common};
  const ipc::window& window = run.window();
  check_versions(job, workers, slots);
  const auto confirmed = confirm_placements(launcher, job, workers, slots);
  for (auto& [label, device] : devices) {
    device.survey(processes_on(label, launcher, started, workers));
  }
  trial measured{.conditions = watch_window(devices, workers, window), .seed = job.seed};
  run.close();

  for (std::size_t index = 0; index < job.workers.size(); ++index) {
    const ipc::tally& counters = workers.counters_of(slots[index]);
    workers.read_report(slots[index], [&](const json& report) {
      measured.workers.push_back(
          collect_worker(launcher, job, counters, index, report, confirmed[index]));
    });
    worker_result& added = measured.workers.back();
    added.backlogged =
        job.settings_of(index).paced() &&
        counters.last_caught_up < window.opens + ((window.closes - window.opens) / 4);
    if (const auto bytes = devices.at(added.device).memory_under(workers.pid_of(slots[index]))) {
      const bool are_threads = job.scenario.common.sharing == sharing_mode::threads;
      added.device_memory_bytes =
          *bytes / (are_threads ? std::ranges::count(job.workers, job.workers[index].device,
                                                     &placement::device)
                                : 1);
    }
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

void window_run::close(const std::function<void()>& before_exits) {
  const auto last_look = [&] {
    if (before_exits) {
      before_exits();
    }
  };
  workers_->await(window_.closes);
  // A starved worker finishes only once the others stop, so it is not waited for without end.
  workers_->await_stragglers(ipc::phase::measured, slots_, starvation_limit_);
  workers_->controls().stop_round();
  if (std::ranges::any_of(slots_,
                          [&](std::size_t slot) { return workers_->version_of(slot) < 2; })) {
    workers_->await(ipc::phase::measured);
    last_look();
    workers_->controls().advance(ipc::directive::finish);  // the only stop that it knows
    workers_->await(ipc::phase::done);
    return;
  }
  workers_->await(ipc::phase::done);
  last_look();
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
