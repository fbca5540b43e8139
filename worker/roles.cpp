#include "worker/roles.hpp"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <memory>

#include <unistd.h>

#include <fmt/format.h>

#include "device/timeline_context.hpp"
#include "ipc/rounds.hpp"
#include "model/support/json.hpp"
#include "worker/probes/probes.hpp"
#include "worker/query_loop.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::worker {
namespace {

units_record count_units(const model::placement& placement, device::context& context,
                         device::stream& queue) {
  units_record units{
      .asked = placement.units_asked,
      .granted = std::min(context.facts().units, placement.site_units.value_or(INT_MAX)),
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
class phase_marker final : public immovable {
 public:
  phase_marker(ipc::slot slot, const device::profiler_ranges& profiler)
      : slot_(slot), profiler_(profiler), range_(profiler.begin("allocating")) {
    slot.enter(ipc::phase::allocating);
  }
  ~phase_marker() override { profiler_.end(range_); }

  /// Tells only the profiler. The meter tells the launcher of these phases.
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

/// A verified run, with its group if it has one.
class worker_session {
 public:
  worker_session(const worker::assignment& assignment, device::context& context)
      : assignment_(&assignment),
        profiler_(context.facts().profiler),
        phases_(assignment.slot, profiler_) {
    const model::settings settings = assignment.settings();
    if (workloads::query_of(settings).group) {
      group_.emplace(assignment.segment, assignment.worker, assignment.contract);
    }
    run_ = workloads::make_listed_run({.context = context,
                                       .settings = settings,
                                       .rank = assignment.place().rank,
                                       .seed = assignment.seed(),
                                       .group = group_ ? &*group_ : nullptr});
    phases_.enter(ipc::phase::verifying);
    run_->verify();
  }

  [[nodiscard]] workloads::workload_run& run() const { return *run_; }

  /// From the barrier to the last check. False if the trial was abandoned.
  bool run_through_window(const ipc::contract& contract) {
    query_loop loop{*run_, profiler_};
    ipc::meter meter{assignment_->segment, assignment_->worker,
                     group_ ? group_->adopt(contract) : contract};
    phases_.show(ipc::phase::ready);
    if (!meter.await_start()) {
      return false;
    }
    phases_.show(ipc::phase::running);
    if (group_ && !group_->leads()) {
      follow_leader(*run_, *group_, meter);
    } else {
      loop.run(meter);
    }
    if (meter.abandoned()) {
      return false;
    }
    phases_.enter(ipc::phase::checking);
    run_->check_everything();
    return true;
  }

 private:
  const worker::assignment* assignment_;
  device::profiler_ranges profiler_;
  phase_marker phases_;
  std::optional<ipc::group> group_;
  std::unique_ptr<workloads::workload_run> run_;
};

}  // namespace

std::unique_ptr<device::context> assignment::open_device() const {
  auto opened =
      backend.open({.index = place().visible_as, .units = place().units, .wait = settings().wait});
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
  const auto context = assignment.open_device();
  const device::device_facts& facts = context->facts();
  worker_session session{assignment, *context};
  const worker_result granted{
      .pid = getpid(),
      .device_id = facts.id,
      .cus = count_units(assignment.place(), *context, session.run().first_stream()),
      .mps_client = facts.mps_client,
      .device_memory_bytes = static_cast<std::int64_t>(
          workloads::query_of(assignment.settings()).footprint.device_bytes)};

  // Beside a program that is reused, it serves several windows too.
  for (std::optional contract = assignment.contract; contract;
       contract = ipc::await_next_round(assignment.segment, assignment.worker)) {
    if (!session.run_through_window(*contract)) {
      break;
    }
    worker_result result = granted;
    session.run().describe(result);
    assignment.slot.finish(dump_json({{"worker", result}}));
  }
  return nullptr;
}

json timeline_role(const worker::assignment& assignment) {
  const auto opened = assignment.open_device();
  device::timeline_context context{*opened, assignment.segment.controls()};
  worker_session session{assignment, context};
  // Enough for a viewer, and little enough to be kept in the results.
  context.start(std::clamp<std::size_t>(16'000 / assignment.job.workers.size(), 200, 4000));
  if (!session.run_through_window(assignment.contract)) {
    return nullptr;
  }
  // A host queue runs one thing at a time, so events around an operation hold no waiting.
  return timeline{.exact = context.facts().is_host, .activities = context.finish()};
}

}  // namespace cotenant::worker
