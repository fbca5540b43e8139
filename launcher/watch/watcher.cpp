#include "launcher/watch/watcher.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "analysis/lists.hpp"
#include "analysis/watching/burst.hpp"
#include "launcher/sensors/device_watch.hpp"
#include "launcher/system/process_table.hpp"
#include "launcher/watch/process_list.hpp"

namespace cotenant::launcher {
namespace {

using namespace std::chrono_literals;

constexpr auto burst_length = 230ms;

double unix_time_s() { return to_seconds(std::chrono::system_clock::now().time_since_epoch()); }

std::int64_t on_common_clock(ipc::instant time) { return time.time_since_epoch().count(); }

std::unique_ptr<device_sensor> watching_sensor_for(const device_info& device) {
  return device.backend == backend_kind::host ? open_host_sensor() : sensor_for(device);
}

watched_device device_now(const device_info& device, const device_conditions& conditions,
                          const std::vector<live_observer>& observers) {
  watched_device seen{conditions.activity.value_or(device_activity{}),
                      device.label(),
                      device.name,
                      device.uuid,
                      device.units,
                      device.memory_bytes};
  seen.throttle_reasons = conditions.throttle_reasons;
  if (const auto sensor = watching_sensor_for(device)) {
    const device_state state = sensor->state();
    seen.busy = seen.busy ? seen.busy : state.busy;
    seen.used_memory_bytes = state.used_bytes;
    seen.processes = list_processes(device, *sensor, observers);
  }
  return seen;
}

void keep_samples(watched_device& now, const watched_device& before) {
  now.gap = before.gap;
  if (!now.processes) {
    return;
  }
  for (watched_process& each : *now.processes) {
    const auto same = std::ranges::find(before.known_processes(), each.pid, &watched_process::pid);
    if (each.has_observer && same != before.known_processes().end()) {
      const bool leaves_mask = each.leaves_mask || same->leaves_mask;
      static_cast<process_sample&>(each) = *same;
      each.leaves_mask = leaves_mask;
    }
  }
}

analysis::recorded_process records_on(const device_info& device, const watched_process& process,
                                      const live_observer& observer,
                                      const ipc::observer_message& answer) {
  const auto is_here = [ordinal = observer.ordinal_of(device)](const activity& each) {
    return static_cast<std::size_t>(each.device) == ordinal;
  };
  return {process.name, analysis::filtered(answer.activities, is_here), answer.waits};
}

/// Gives each process on a device its sample. `burst` has no processes yet.
std::optional<sampling_gap> add_samples(std::vector<watched_process>& processes,
                                        const device_info& device, analysis::burst burst,
                                        const std::vector<live_observer>& observers,
                                        const std::vector<ipc::observer_message>& answers) {
  std::optional<sampling_gap> gap;
  std::vector<watched_process*> recorded;
  for (watched_process& each : processes) {
    const auto observer = std::ranges::find(observers, each.pid, &live_observer::pid);
    const auto index = static_cast<std::size_t>(observer - observers.begin());
    each.problem = each.has_observer ? answers.at(index).problem : std::nullopt;
    if (each.has_observer && !each.problem) {
      recorded.push_back(&each);
      burst.processes.push_back(records_on(device, each, *observer, answers[index]));
      each.leaves_mask |= std::ranges::any_of(
          answers[index].workers, [](const auto& own) { return own.second.unmasked_kernels > 0; });
    } else if (!each.is_mps_server && !is_stopped(each.pid.value_or(0))) {
      gap = device.backend == backend_kind::cuda ? sampling_gap::unrecorded_process
                                                 : sampling_gap::not_cuda;
    }
  }
  const auto ways = analysis::set_of(recorded, &watched_process::mps_client);
  if (!gap && recorded.size() > 1 && (ways.size() > 1 || ways.contains(std::nullopt))) {
    gap = sampling_gap::mixed_sharing;
  }
  burst.under_mps = ways.contains(true);
  const analysis::burst_reading reading = analysis::read_burst(std::move(burst));
  if (!gap && reading.has_unseen_work && !recorded.empty()) {
    gap = sampling_gap::unseen_work;
  }
  for (std::size_t index = 0; watched_process * each : recorded) {
    const process_sample& read = reading.samples[index++];
    const bool leaves_mask = each->leaves_mask;
    static_cast<process_sample&>(*each) =
        gap ? process_sample{.launches_per_s = read.launches_per_s,
                             .kernels_per_s = read.kernels_per_s}
            : read;
    each->leaves_mask = leaves_mask;
  }
  return gap;
}

}  // namespace

std::vector<device_conditions> watcher::conditions_over(nanoseconds length) const {
  const auto sensors = analysis::mapped(devices_, sensor_for);
  const auto for_each_sensor = [&](const auto& call) {
    for (std::size_t index = 0; index < sensors.size(); ++index) {
      if (sensors[index]) {
        call(*sensors[index], index);
      }
    }
  };
  const ipc::instant end = ipc::now() + length;
  for_each_sensor([](device_sensor& each, std::size_t) { each.begin({}); });
  do {
    pause_(std::clamp<nanoseconds>(end - ipc::now(), 0s, 250ms));
    for_each_sensor([](device_sensor& each, std::size_t) { each.sample(); });
  } while (ipc::now() < end);
  std::vector<device_conditions> all(sensors.size());
  for_each_sensor([&](device_sensor& each, std::size_t index) { each.end(all[index]); });
  return all;
}

void watcher::sample(snapshot& now, std::vector<live_observer> observers) const {
  std::erase_if(observers, [&](const live_observer& each) {
    return std::ranges::none_of(now.devices, [&](const watched_device& device) {
      return std::ranges::count(device.known_processes(), each.pid, &watched_process::pid) > 0;
    });
  });
  running_burst running{observers};
  const std::vector<device_conditions> conditions =
      conditions_over(observers.empty() ? 0ms : burst_length);
  analysis::burst burst{.asked_ns = on_common_clock(running.asked()),
                        .all_record_ns = on_common_clock(running.all_record()),
                        .stopped_ns = on_common_clock(ipc::now())};
  now.sampled_s = unix_time_s();
  const std::vector<ipc::observer_message> answers = running.collect();
  for (const ipc::observer_message& answer : answers) {
    for (const auto& [worker, own] : answer.workers) {
      burst.stopped_ns = std::min(burst.stopped_ns, own.complete_until_ns);
    }
  }
  for (std::size_t index = 0; index < devices_.size(); ++index) {
    const auto busy = conditions[index].activity.value_or(device_activity{}).busy;
    burst.device_busy = busy ? busy : now.devices[index].busy;
    if (auto& processes = now.devices[index].processes) {
      now.devices[index].gap = add_samples(*processes, devices_[index], burst, observers, answers);
    }
  }
}

snapshot watcher::look(nanoseconds length, bool samples) {
  const std::vector<device_conditions> conditions = conditions_over(length);
  const std::vector<live_observer> observers = find_observers();
  snapshot now{.sampled_s = last_.sampled_s};
  last_.devices.resize(devices_.size());
  for (std::size_t index = 0; index < devices_.size(); ++index) {
    watched_device& added =
        now.devices.emplace_back(device_now(devices_[index], conditions[index], observers));
    if (added.processes) {
      number_namesakes(*added.processes, last_.devices[index].known_processes());
    }
    if (!samples) {
      keep_samples(added, last_.devices[index]);
    }
  }
  if (samples) {
    sample(now, observers);
  }
  now.time_s = unix_time_s();
  return last_ = now;
}

}  // namespace cotenant::launcher
