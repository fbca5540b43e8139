#include <map>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "launcher/endings.hpp"
#include "launcher/sensors/device_watch.hpp"
#include "launcher/supervision/observers/observers.hpp"
#include "launcher/supervision/window_run.hpp"
#include "launcher/system/process_table.hpp"
#include "model/support/json.hpp"

namespace cotenant::launcher {
namespace {

constexpr std::chrono::milliseconds usual_sampling_interval{250};
// A job's memory comes and goes with each run.
constexpr std::chrono::milliseconds job_sampling_interval{50};

using watches = std::map<std::string, device_watch>;

watches watches_for(const launch_plan& plan) {
  watches all;
  for (std::size_t worker = 0; worker < plan.workers.size(); ++worker) {
    const device_info& device = plan.workers[worker].device_used;
    if (plan.tenant_of(worker).is_external || all.contains(device.label())) {
      continue;
    }
    if (auto sensor = sensor_for(device)) {
      all.try_emplace(device.label(), std::move(sensor), device.label());
    }
  }
  return all;
}

/// The processes that should have a device open, those that sit this window out included.
own_processes processes_on(const std::string& device, const launch_plan& started,
                           worker_processes& workers) {
  const auto attached = workers.observers().still_attached();
  own_processes own{.under_mps = started.common().under_mps(),
                    .are_in_container = !pids_are_the_hosts()};
  for (std::size_t worker = 0; worker < started.workers.size(); ++worker) {
    if (started.workers[worker].device_used.label() == device) {
      const auto seen = static_cast<int>(std::ranges::count(attached | std::views::values, worker));
      const planned_tenant& owner = started.tenant_of(worker);
      own.workers.push_back(workers.pid_of(worker));
      // A job may be between two runs.
      const bool may_use_no_gpu =
          owner.holds_window_open || (owner.is_observed && owner.takes_command);
      own.count += std::max(seen, may_use_no_gpu ? 0 : 1);
    }
  }
  own.count = started.common().sharing == sharing_mode::threads ? 1 : own.count;
  return own;
}

std::vector<device_conditions> watch_window(watches& devices, window_run& run,
                                            nanoseconds sampling_interval,
                                            const std::function<void()>& survey) {
  const ipc::window& window = run.window();
  // NVML's counters can be 200 ms old, which must not reach back to before the load began.
  constexpr std::chrono::milliseconds counter_lag{200};
  const ipc::instant begins = std::clamp(window.warm_up_begins + counter_lag, window.opens,
                                         window.opens + ((window.closes - window.opens) / 3));
  run.await(begins);
  std::ranges::for_each(devices | std::views::values, &device_watch::begin);
  for (ipc::instant time = begins, opens = window.opens; time < window.closes;) {
    time = std::min(time + sampling_interval, window.closes);
    run.await(time);
    if (std::exchange(opens, window.opens) != window.opens) {
      std::ranges::for_each(devices | std::views::values, &device_watch::begin);
    }
    survey();
    std::ranges::for_each(devices | std::views::values, &device_watch::sample);
  }
  std::vector<device_conditions> all;
  std::ranges::transform(devices | std::views::values, std::back_inserter(all), &device_watch::end);
  return all;
}

worker_result collect_worker(const launch_plan& plan, const ipc::tally& counters, std::size_t index,
                             const ipc::window& window, const json& report,
                             const worker_result& confirmed) {
  const planned_worker& planned = plan.workers[index];
  const planned_tenant& owner = plan.tenant_of(index);
  const device_info& device = planned.device_used;

  auto result = report.at("worker").get<worker_result>();
  const auto expected = device.id();
  const bool reported = !owner.takes_command;
  if (!reported) {
    result.device_id = confirmed.device_id;
    result.cus = confirmed.cus;
    result.mps_client = confirmed.mps_client;
  }
  if (result.device_id != expected) {
    throw input_error(fmt::format("it ran on {} instead of {}",
                                  result.device_id.value_or("an unknown device"),
                                  expected.value_or("the host")));
  }

  if (const unit_set& units = planned.units; !units.empty()) {
    result.cus.mask = unit_set_text(units);
  }
  result.cus.site_limit = planned.site_units;
  result.tenant = planned.tenant;
  result.device = device.label();
  result.queries = counters.queries;
  result.starved = counters.starved != 0;
  result.service = counters.service;
  result.holdup = counters.holdup;
  result.carried_in_s = to_seconds(counters.carried_in);
  result.delay_s = to_seconds(owner.settings.start_delay);
  require(result.plausible(), "its count of queries or of bytes is impossible");
  result.latency = latency_histogram{counters.recorders.front()};
  result.unfinished = counters.unfinished;
  result.late_starts = counters.late_starts;
  if (reported && result.counts_queries()) {
    result.submit_share =
        to_seconds(counters.submitting) / to_seconds(window.closes - window.opens);
  }
  result.backlogged = owner.settings.paced() && result.counts_queries() &&
                      counters.last_caught_up < window.opens + ((window.closes - window.opens) / 4);
  // Threads get equal shares of their process's CPU time, which includes the runtime's threads.
  const double sharers =
      plan.common().sharing == sharing_mode::threads ? static_cast<double>(plan.workers.size()) : 1;
  if (counters.cpu_span.count() > 0) {
    result.cpu_cores_used = to_seconds(counters.cpu_time) / to_seconds(counters.cpu_span) / sharers;
  }
  return result;
}

}  // namespace

trial measure_window(const worker_launcher& launcher, const launch_plan& plan,
                     const launch_plan& started, worker_processes& workers,
                     const std::vector<std::size_t>& slots, const analysis::window_terms& terms) {
  watches devices = watches_for(plan);
  window_run run{workers, slots, plan, terms};
  const ipc::window& window = run.window();
  std::vector<worker_result> confirmed;
  const auto confirm = [&] { confirmed = confirm_placements(launcher, plan, workers, slots); };
  // An unmodified program might not touch the device until the window, so it is checked afterwards.
  const bool confirms_late = plan.any(&workloads::workload_traits::unmodified);
  if (!confirms_late) {
    confirm();
  }
  const auto survey = [&] {
    for (auto& [label, device] : devices) {
      device.survey(processes_on(label, started, workers));
    }
  };
  survey();
  const bool has_jobs = std::ranges::any_of(plan.tenants, [](const planned_tenant& each) {
    return each.unmodified && each.reuse == reuse_mode::none;
  });
  trial measured{
      .conditions = watch_window(
          devices, run,
          has_jobs && !devices.empty() ? job_sampling_interval : usual_sampling_interval, survey),
      .seed = plan.job.seed};
  run.close([&] {
    measured.draining_s = to_seconds(ipc::now() - window.closes);
    if (confirms_late) {
      confirm();
    }
  });

  for (std::size_t index = 0; index < plan.workers.size(); ++index) {
    const ipc::tally& counters = workers.counters_of(slots[index]);
    workers.read_report(slots[index], [&](const json& report) {
      measured.workers.push_back(collect_worker(
          plan, counters, index, window.delayed_by(plan.tenant_of(index).settings.start_delay),
          report, confirmed[index]));
    });
    worker_result& added = measured.workers.back();
    const auto watch = devices.find(added.device);
    if (const auto bytes = watch != devices.end()
                               ? watch->second.peak_memory_of(workers.pid_of(slots[index]))
                               : std::nullopt) {
      const bool are_threads = plan.common().sharing == sharing_mode::threads;
      added.device_memory_bytes =
          *bytes / (are_threads ? std::ranges::count(plan.workers, plan.workers[index].device,
                                                     &placement::device)
                                : 1);
    }
  }
  measured.window_s = to_seconds(window.closes - window.opens);
  measured.warmup_s = to_seconds(window.opens - window.warm_up_begins);
  measured.courses = run.courses();
  measured.verified = !plan.any(&workloads::workload_traits::takes_command);
  return measured;
}

}  // namespace cotenant::launcher
