#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "launcher/supervision/observers/observers.hpp"
#include "launcher/supervision/window_run.hpp"

namespace cotenant::launcher {

namespace {

// Each process numbers its streams and queues from 0, so a worker's processes get different
// offsets.
constexpr int numbers_per_process = 10'000;

/// Null for a slot that sits this window out.
std::optional<std::size_t> worker_in(const std::vector<std::size_t>& slots, std::size_t slot) {
  const auto index = static_cast<std::size_t>(std::ranges::find(slots, slot) - slots.begin());
  return index < slots.size() ? std::optional{index} : std::nullopt;
}

/// Adds one process's answer, in which `names` are the places of its names in the recording.
void add_answer(recording& to, const ipc::observer_message& answer,
                const std::vector<std::size_t>& slots, const std::vector<int>& names, int offset) {
  for (const auto& [slot, own] : answer.workers) {
    if (const auto worker = worker_in(slots, slot)) {
      worker_recording& sum = to.workers[*worker];
      sum.unmasked_kernels += own.unmasked_kernels;
      sum.complete_until_ns = std::min(sum.complete_until_ns, own.complete_until_ns);
      for (const auto& [stream, priority] : own.priorities) {
        sum.priorities[stream + offset] = priority;
      }
    }
  }
  for (host_wait each : answer.waits) {
    if (const auto worker = worker_in(slots, static_cast<std::size_t>(each.worker))) {
      each.worker = static_cast<int>(*worker);
      to.waits.push_back(each);
    }
  }
  for (activity each : answer.activities) {
    const auto worker = worker_in(slots, static_cast<std::size_t>(each.worker));
    if (!worker || each.engine > engine::download || each.end_ns < each.start_ns) {
      continue;
    }
    each.worker = static_cast<int>(*worker);
    each.stream += offset;
    each.queue += offset;
    each.name = each.name >= 0 && std::cmp_less(each.name, names.size())
                    ? names[static_cast<std::size_t>(each.name)]
                    : -1;
    to.operations.activities.push_back(each);
  }
}

recording joined_recording(std::vector<ipc::observer_message> answers,
                           const std::vector<std::size_t>& slots, nanoseconds window) {
  recording whole{.operations = {.exact = true, .length_ns = window.count()}};
  whole.workers.resize(slots.size(), {.complete_until_ns = INT64_MAX});
  std::map<std::size_t, int> processes;  // for each slot, those that have had operations
  std::map<std::string, int> places;
  for (ipc::observer_message& answer : answers) {
    std::vector<int> names;
    for (const std::string& name : answer.names) {
      const auto [entry, is_new] = places.try_emplace(name, static_cast<int>(places.size()));
      names.push_back(entry->second);
      if (is_new) {
        whole.operations.names.push_back(name);
      }
    }
    const bool has_operations = worker_in(slots, answer.worker) && !answer.activities.empty();
    const int offset = has_operations ? processes[answer.worker]++ * numbers_per_process : 0;
    add_answer(whole, std::exchange(answer, {}), slots, names, offset);
  }
  return whole;
}

/// A worker's observation before its answers are read: whether it could be observed at all.
tenant_observation first_impression(const planned_tenant& owner, bool attached) {
  if (owner.obstacle_to_observer) {
    return {.problem = owner.obstacle_to_observer};
  }
  if (!attached && !owner.takes_command) {
    return {.problem = "the CUDA driver did not load the observer"};
  }
  return {.used_cuda = attached};
}

/// Discards the observations of tenants that share a device with one that could not be recorded.
/// Its kernels' time would be counted as theirs.
void discount_neighbours_of_the_unseen(const model::scenario& scenario,
                                       std::vector<tenant_observation>& tenants) {
  const std::vector<tenant_observation> own = tenants;
  for (std::size_t unseen = 0; unseen < tenants.size(); ++unseen) {
    const tenant_settings& settings = scenario.tenants[unseen].settings;
    if (!own[unseen].problem || settings.backend != backend_kind::cuda) {
      continue;
    }
    for (std::size_t other = 0; other < tenants.size(); ++other) {
      const std::vector<int>& devices = scenario.tenants[other].settings.devices;
      if (!tenants[other].problem &&
          std::ranges::find_first_of(devices, settings.devices) != devices.end()) {
        tenants[other].problem =
            fmt::format("they cannot be told from those of {}, which could not be recorded",
                        scenario.tenants[unseen].name);
      }
    }
  }
}

/// The records of the processes that live, and of those that have exited since `ended_earlier`.
std::vector<ipc::observer_message> collect_records(
    worker_processes& workers, const std::map<int, std::size_t>& ended_earlier) {
  std::vector<ipc::observer_message> answers = workers.ask_observers(ipc::observer_order::deliver);
  const auto ended = workers.observers().ended();
  std::ranges::move(workers.observers().take_partings(), std::back_inserter(answers));
  for (const auto& [pid, worker] : ended) {
    if (!ended_earlier.contains(pid) &&
        std::ranges::count(answers, pid, &ipc::observer_message::pid) == 0) {
      answers.push_back({.pid = pid,
                         .worker = worker,
                         .problem = "one of its CUDA processes ended abruptly during the window, "
                                    "and took its records with it"});
    }
  }
  return answers;
}

/// Discards a recording of jobs that was cut short. The start of a job does not represent the rest,
/// as the start of a steady load does.
void discount_parts_of_runs(const launch_plan& plan, observed_window& seen) {
  if (!plan.any(&workloads::workload_traits::holds_window_open) ||
      analysis::complete_stretch_ns(seen.recording) >= seen.recording.operations.length_ns) {
    return;
  }
  for (tenant_observation& each : seen.tenants) {
    each.problem = each.problem.value_or(fmt::format(
        "a run has more than the {} operations that the observer keeps; a shorter input would do",
        count_text(ipc::most_recorded_operations)));
  }
}

}  // namespace

observed_window observe_window(const launch_plan& plan, worker_processes& workers,
                               const std::vector<std::size_t>& slots,
                               const std::function<void()>& begin_round) {
  const auto ended_earlier = workers.observers().ended();
  workers.observers().take_partings();
  // The observers repeat any problem when they deliver.
  workers.ask_observers(ipc::observer_order::record);
  begin_round();
  window_run run{workers, slots, plan};
  std::vector<ipc::observer_message> answers;
  run.close([&] { answers = collect_records(workers, ended_earlier); });

  const bool one_process = plan.common().sharing == sharing_mode::threads;
  observed_window seen;
  for (std::size_t index = 0; index < slots.size(); ++index) {
    const std::size_t process = one_process ? 0 : slots[index];
    const tenant_observation first =
        first_impression(plan.tenant_of(index), workers.observers().has_attached(process));
    tenant_observation& tenant =
        plan.workers[index].rank == 0 ? seen.tenants.emplace_back(first) : seen.tenants.back();
    tenant.used_cuda |= first.used_cuda;
    for (const ipc::observer_message& answer : answers) {
      if (answer.worker == process && answer.problem && !tenant.problem) {
        tenant.problem = answer.problem;
      }
    }
    const ipc::query_starts& starts = workers.starts_of(slots[index]);
    seen.queries.push_back({.count = workers.counters_of(slots[index]).queries,
                            .whole = std::max<std::uint64_t>(starts.count, 1) - 1,
                            .whole_from_ns = (starts.earliest.front() - run.window().opens).count(),
                            .whole_to_ns = (starts.last - run.window().opens).count()});
    for (const ipc::instant start : starts.earliest | std::views::take(std::min<std::uint64_t>(
                                                          starts.count, starts.earliest.size()))) {
      seen.queries.back().first_starts_ns.push_back((start - run.window().opens).count());
    }
  }
  discount_neighbours_of_the_unseen(plan.job.scenario, seen.tenants);
  seen.recording =
      joined_recording(std::move(answers), slots, run.window().closes - run.window().opens);
  discount_parts_of_runs(plan, seen);
  return seen;
}

}  // namespace cotenant::launcher
