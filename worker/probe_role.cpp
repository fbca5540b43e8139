#include <algorithm>
#include <cstddef>
#include <optional>

#include "device/instruments.hpp"
#include "ipc/meter.hpp"
#include "model/support/json.hpp"
#include "worker/probes/probes.hpp"
#include "worker/roles.hpp"

namespace cotenant::worker {
namespace {

using namespace std::chrono_literals;

probe_effort effort_for(const device::device_facts& facts, bool thorough) {
  constexpr std::size_t mebibyte = 1 << 20;
  const nanoseconds time_each = thorough ? 300ms : 30ms;
  const auto units = static_cast<std::size_t>(facts.units);
  if (facts.is_host) {
    // A host queue is one thread, so it takes a stream for each CPU.
    return {.link_bytes = 32 * mebibyte,
            .memory_bytes = 32 * mebibyte,
            .time_each = time_each / 2,
            .streams = std::min<std::size_t>(units, 64),
            .elements_to_fill = 8192};
  }
  // Sized by the units, which go with the size of a card's memory and caches.
  const std::size_t memory_bytes = std::clamp<std::size_t>(4 * units, 128, 1024) * mebibyte;
  return {.link_bytes = (thorough ? 256 : 64) * mebibyte,
          .memory_bytes = memory_bytes,
          .time_each = time_each,
          .elements_to_fill = units << 17U};
}

/// A few units cannot fill the memory's bandwidth, so they have a ceiling of their own.
std::optional<double> probe_few_units(const worker::assignment& assignment,
                                      const probe_effort& effort) {
  constexpr int few = 8;
  const device_info device =
      assignment.backend.describe().at(static_cast<std::size_t>(assignment.place().visible_as));
  // A mask could widen a limit of the site's.
  if (assignment.place().site_units || device.backend == backend_kind::host ||
      !device.mask_granularity || few % *device.mask_granularity != 0 ||
      device.maskable_units < 4 * few) {
    return std::nullopt;
  }
  try {
    return unit_memory_gb_per_s(*assignment.backend.open({.index = device.index,
                                                          .units = unit_range(0, few),
                                                          .wait = assignment.settings().wait}),
                                effort);
  } catch (const std::runtime_error&) {
    return std::nullopt;  // an MPS daemon's own limit may leave no room for the mask
  }
}

/// Two workers do this at once; the launcher reads from their gaps how they shared the device.
json watch_turns(const worker::assignment& assignment, device::context& context) {
  const auto rate = context.facts().clock_ticks_per_s;
  const auto queue = context.create_stream(stream_kind::non_blocking, 0);
  const device::buffer memory =
      context.allocate(sizeof(device::clock_log), device::memory_place::mapped);
  const auto watch = [&](nanoseconds span) {
    queue->launch(device::clock_watch_kernel(memory.on_device<device::clock_log>(),
                                             context.facts().ticks_in(span),
                                             context.facts().ticks_in(50us)));
    queue->synchronize();
  };
  watch({});  // loads the kernel
  if (ipc::meter barrier{assignment.segment, assignment.worker}; !barrier.await_start()) {
    return nullptr;
  }
  watch(100ms);

  const device::clock_log& log = *memory.on_host<device::clock_log>();
  json gaps = json::array();
  for (const auto& gap :
       std::span{log.gaps}.first(std::min(log.gap_count, device::clock_log::capacity))) {
    gaps.push_back({gap.from, gap.to});
  }
  return {
      {"ticks_per_s", as_json(rate)}, {"began", log.began}, {"ended", log.ended}, {"gaps", gaps}};
}

}  // namespace

json probe_role(const worker::assignment& assignment) {
  const auto context = assignment.open_device();
  const probe_depth depth = assignment.job.depth;
  if (depth == probe_depth::turns) {
    return watch_turns(assignment, *context);
  }

  assignment.slot.enter(ipc::phase::running);
  device_probe found{.highest_priority = context->facts().highest_priority,
                     .lowest_priority = context->facts().lowest_priority};
  // More streams than there can be queues, or the count would only be a lower bound.
  const int most_queues = assignment.settings().hw_queues.value_or(
      context->facts().is_host ? context->facts().units : 0);
  if (const int count = count_hardware_queues(*context, std::clamp(most_queues, 32, 128) + 8);
      count > 0) {
    found.hw_queues = count;
  }
  assignment.slot.beat();
  if (depth != probe_depth::queues) {
    const probe_effort effort = effort_for(context->facts(), depth == probe_depth::everything);
    measure_ceilings(*context, effort, found);
    found.site_units = assignment.place().site_units;
    found.unit_memory_gb_per_s = probe_few_units(assignment, effort);
  }
  return found;
}

}  // namespace cotenant::worker
