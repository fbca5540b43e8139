#include "worker/roles.hpp"

#include <unistd.h>

#include <fmt/format.h>

#include "device/tracing_context.hpp"
#include "ipc/rounds.hpp"
#include "model/support/json.hpp"
#include "worker/probes/unit_census.hpp"
#include "worker/query_loop.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::worker {
namespace {

units_record count_units(const model::placement& placement, device::context& context,
                         device::stream& queue) {
  units_record units{.asked = placement.units_asked,
                     .granted = context.facts().units,
                     .shared = placement.units_shared};
  if (!context.facts().unit_ids_distinct) {
    return units;
  }
  const auto observed = static_cast<int>(units_in_use(context, queue).size());
  if (!placement.units.empty() && observed > units.granted) {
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
  phase_marker(ipc::slot slot, const device::profiler_ranges& profiler)
      : slot_(slot), profiler_(profiler), range_(profiler.begin("allocating")) {
    slot.enter(ipc::phase::allocating);
  }
  phase_marker(const phase_marker&) = delete;
  phase_marker& operator=(const phase_marker&) = delete;
  ~phase_marker() { profiler_.end(range_); }

  /// For the phases that the meter tells the launcher of.
  void show(ipc::phase next) {
    profiler_.end(range_);
    range_ = profiler_.begin(std::string{name_of(next)}.c_str());
  }

  void enter(ipc::phase next) {
    slot_.enter(next);
    show(next);
  }

 private:
  ipc::slot slot_;
  device::profiler_ranges profiler_;
  std::uint64_t range_;
};

std::unique_ptr<workloads::workload_run> verified_run(const worker::assignment& assignment,
                                                      device::context& context,
                                                      phase_marker& phases) {
  auto run = workloads::make_listed_run({.context = context,
                                         .settings = assignment.settings(),
                                         .rank = assignment.place().rank,
                                         .seed = assignment.seed()});
  phases.enter(ipc::phase::verifying);
  run->verify();
  return run;
}

/// From the barrier to the last check. False if the trial was abandoned.
bool run_through_window(const worker::assignment& assignment, workloads::workload_run& run,
                        const ipc::contract& contract, const device::profiler_ranges& profiler,
                        phase_marker& phases) {
  query_loop loop{run, profiler};
  ipc::meter meter{assignment.segment, assignment.worker, contract};
  phases.show(ipc::phase::ready);
  if (!meter.await_start()) {
    return false;
  }
  phases.show(ipc::phase::running);
  loop.run(meter);
  if (meter.abandoned()) {
    return false;
  }
  phases.enter(ipc::phase::checking);
  run.check_everything();
  return true;
}

}  // namespace

std::unique_ptr<device::context> assignment::open_device() const {
  auto opened =
      backend.open({.index = place().device, .units = place().units, .wait = settings().wait});
  // CUDA reports neither that it joined an MPS daemon nor that it failed to.
  const auto client = opened->facts().mps_client;
  if (client && *client != job.scenario.common.under_mps()) {
    throw std::runtime_error(*client
                                 ? "it became a client of an MPS daemon that was already running; "
                                   "use --sharing mps-existing, or stop that daemon"
                                 : "it is not an MPS client: CUDA reached no daemon (see "
                                   "CUDA_MPS_PIPE_DIRECTORY); --sharing mps starts a private one");
  }
  return opened;
}

json describe_role(const worker::assignment& assignment) {
  backend_status status{.backend = assignment.backend.kind()};
  try {
    status.devices = assignment.backend.describe();
  } catch (const std::runtime_error& error) {
    status.problem = error.what();
  }
  return status;
}

json measure_role(const worker::assignment& assignment) {
  const model::settings settings = assignment.settings();
  const auto context = assignment.open_device();
  const device::device_facts& facts = context->facts();
  phase_marker phases{assignment.slot, facts.profiler};
  const auto run = verified_run(assignment, *context, phases);

  worker_result result{.pid = getpid(),
                       .device_id = facts.id,
                       .cus = count_units(assignment.place(), *context, run->first_stream()),
                       .mps_client = facts.mps_client,
                       .device_memory_bytes = static_cast<std::int64_t>(
                           workloads::workload_of(settings).footprint(settings).device_bytes)};
  run->describe(result);

  // Beside a program that is reused, it serves several windows too.
  for (std::optional contract = assignment.contract; contract;
       contract = ipc::await_next_round(assignment.segment, assignment.worker)) {
    if (!run_through_window(assignment, *run, *contract, facts.profiler, phases)) {
      break;
    }
    assignment.slot.finish(dump_json({{"worker", result}}));
  }
  return nullptr;
}

json trace_role(const worker::assignment& assignment) {
  const auto opened = assignment.open_device();
  device::tracing_context context{*opened, assignment.segment.controls()};
  phase_marker phases{assignment.slot, context.facts().profiler};
  const auto run = verified_run(assignment, context, phases);
  // Enough for a viewer, and little enough to be kept in the results.
  context.start(std::clamp<std::size_t>(16'000 / assignment.job.workers.size(), 200, 4000));
  if (!run_through_window(assignment, *run, assignment.contract, context.facts().profiler,
                          phases)) {
    return nullptr;
  }
  // A host queue runs one thing at a time, so events around an operation hold no waiting.
  return timeline{.exact = context.facts().is_host, .activities = context.finish()};
}

}  // namespace cotenant::worker
