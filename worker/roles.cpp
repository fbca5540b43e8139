#include "worker/roles.hpp"

#include <unistd.h>

#include <fmt/format.h>

#include "model/json.hpp"
#include "model/work.hpp"
#include "worker/pipeline.hpp"
#include "worker/probes/unit_census.hpp"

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
  task.own.enter(phase::allocating);
  pipeline queries{*on, values, task.place().rank, task.seed()};
  task.own.enter(phase::verifying);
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

  meter counter{task.controls, task.own};
  if (!counter.await_start()) {
    return nullptr;
  }
  queries.run(counter);
  if (counter.abandoned()) {
    return nullptr;
  }
  task.own.enter(phase::checking);
  queries.check_everything();
  return {{"worker", result}};
}

}  // namespace cotenant
