#include "worker/roles.hpp"

#include <unistd.h>

#include <fmt/format.h>

#include "device/tracing_context.hpp"
#include "model/scenario/work.hpp"
#include "model/support/json.hpp"
#include "worker/condition_watch.hpp"
#include "worker/probes/unit_census.hpp"
#include "worker/query_loop.hpp"

namespace cotenant {
namespace {

units_record count_units(const placement& place, device& on, stream& queue) {
  units_record units{
      .asked = place.units_asked, .granted = on.facts().units, .shared = place.units_shared};
  if (!on.facts().unit_ids_distinct) {
    return units;
  }
  const auto observed = static_cast<int>(units_in_use(on, queue).size());
  if (!place.units.empty() && observed > units.granted) {
    throw std::runtime_error(
        fmt::format("its CU mask did not hold: {} units were granted, but a kernel ran on {}",
                    units.granted, observed));
  }
  units.observed = observed;
  return units;
}

/// Tells the launcher, and a profiler if one is attached, which phase the worker is in.
class phase_marker {
 public:
  phase_marker(slot own, const profiler_ranges& profiler)
      : own_(own), profiler_(profiler), range_(profiler.begin("allocating")) {
    own.enter(phase::allocating);
  }
  phase_marker(const phase_marker&) = delete;
  phase_marker& operator=(const phase_marker&) = delete;
  ~phase_marker() { profiler_.end(range_); }

  /// For the phases that the meter tells the launcher of.
  void show(phase next) {
    profiler_.end(range_);
    range_ = profiler_.begin(std::string{name_of(next)}.c_str());
  }

  void enter(phase next) {
    own_.enter(next);
    show(next);
  }

 private:
  slot own_;
  profiler_ranges profiler_;
  std::uint64_t range_;
};

/// From the barrier to the last check. False if the trial was abandoned.
bool run_through_window(const assignment& task, pipeline& queries, phase_marker& phases) {
  meter counter{task.controls, task.own, task.order, task.worker};
  phases.show(phase::ready);
  if (!counter.await_start()) {
    return false;
  }
  phases.show(phase::running);
  queries.run(counter);
  if (counter.abandoned()) {
    return false;
  }
  phases.enter(phase::checking);
  queries.check_everything();
  return true;
}

/// The first worker on each device watches it.
std::unique_ptr<condition_watch> watch_conditions(const assignment& task, device& on) {
  int neighbours = 0;
  for (std::size_t other = 0; other < task.order.workers.size(); ++other) {
    if (task.order.workers[other].device != task.place().device ||
        task.order.settings_of(other).backend != task.values().backend) {
      continue;
    }
    if (other < task.worker) {
      return nullptr;
    }
    ++neighbours;
  }
  auto sensor = on.open_sensor();
  if (!sensor) {
    return nullptr;
  }
  const int processes = task.values().sharing == sharing_mode::threads ? 1 : neighbours;
  // Depending on the driver, the list has an MPS server, its clients, or both.
  return std::make_unique<condition_watch>(
      std::move(sensor), task.controls,
      task.values().under_mps() ? std::pair{1, processes + 1} : std::pair{processes, processes});
}

}  // namespace

std::unique_ptr<device> assignment::open_device() const {
  auto opened =
      runtime.open({.index = place().device, .units = place().units, .wait = values().wait});
  // CUDA joins a daemon, or fails to, without a word.
  const auto client = opened->facts().mps_client;
  if (client && *client != values().under_mps()) {
    throw std::runtime_error(*client
                                 ? "it became a client of an MPS daemon that was already running; "
                                   "use --sharing mps-existing, or stop that daemon"
                                 : "it is not an MPS client: CUDA reached no daemon (see "
                                   "CUDA_MPS_PIPE_DIRECTORY); --sharing mps starts a private one");
  }
  return opened;
}

json describe_role(const assignment& task) {
  backend_status status{.backend = task.runtime.kind()};
  try {
    status.devices = task.runtime.describe();
  } catch (const std::runtime_error& error) {
    status.problem = error.what();
  }
  return status;
}

json measure_role(const assignment& task) {
  const settings& values = task.values();
  const auto on = task.open_device();
  phase_marker phases{task.own, on->facts().profiler};
  pipeline queries{*on, values, task.place().rank, task.seed()};
  phases.enter(phase::verifying);
  queries.verify();
  const worker_result result{
      .pid = getpid(),
      .device_id = on->facts().id,
      .cus = count_units(task.place(), *on, queries.first_stream()),
      .streams = {.asked = values.streams,
                  .granted = values.streams_in_use(),
                  .blocking = queries.first_stream().blocking()},
      .priorities = queries.priorities(),
      .mps_client = on->facts().mps_client,
      .device_memory_bytes = static_cast<std::int64_t>(footprint_of(values).device_bytes),
  };

  const auto conditions = watch_conditions(task, *on);
  if (!run_through_window(task, queries, phases)) {
    return nullptr;
  }
  json report = {{"worker", result}};
  if (conditions) {
    report["conditions"] = conditions->finish();
  }
  return report;
}

json trace_role(const assignment& task) {
  const auto opened = task.open_device();
  tracing_device on{*opened, task.controls};
  phase_marker phases{task.own, on.facts().profiler};
  pipeline queries{on, task.values(), task.place().rank, task.seed()};
  phases.enter(phase::verifying);
  queries.verify();
  // Enough for a viewer, and little enough to be kept in the results.
  on.start(std::clamp<std::size_t>(16'000 / task.order.workers.size(), 200, 4000));
  if (!run_through_window(task, queries, phases)) {
    return nullptr;
  }
  // A host queue runs one thing at a time, so events around an operation hold no waiting.
  return timeline{.exact = on.has_recorder() || on.facts().is_host, .activities = on.finish()};
}

}  // namespace cotenant
