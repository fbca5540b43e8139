#include <algorithm>

#include "device/instruments.hpp"
#include "ipc/meter.hpp"
#include "model/support/json.hpp"
#include "worker/probes/ceilings.hpp"
#include "worker/probes/queue_count.hpp"
#include "worker/roles.hpp"

namespace cotenant {
namespace {

using namespace std::chrono_literals;

probe_effort effort_for(const device_facts& facts, bool thorough) {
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

/// Two workers do this at once; the launcher reads from their gaps how they shared the device.
json watch_turns(const assignment& task, device& on) {
  const auto rate = on.facts().clock_ticks_per_s;
  const auto queue = on.create_stream(stream_kind::non_blocking, 0);
  const buffer memory = on.allocate(sizeof(clock_log), memory_place::mapped);
  const auto watch = [&](nanoseconds span) {
    queue->launch(clock_watch_kernel(memory.on_device<clock_log>(), on.facts().ticks_in(span),
                                     on.facts().ticks_in(50us)));
    queue->synchronize();
  };
  watch({});  // loads the kernel
  if (meter barrier{task.controls, task.own}; !barrier.await_start()) {
    return nullptr;
  }
  watch(100ms);

  const clock_log& log = *memory.on_host<clock_log>();
  json gaps = json::array();
  for (const auto& gap : std::span{log.gaps}.first(std::min(log.gap_count, clock_log::capacity))) {
    gaps.push_back({gap.from, gap.to});
  }
  return {
      {"ticks_per_s", as_json(rate)}, {"began", log.began}, {"ended", log.ended}, {"gaps", gaps}};
}

}  // namespace

json probe_role(const assignment& task) {
  const auto on = task.open_device();
  const probe_depth depth = task.order.depth;
  if (depth == probe_depth::turns) {
    return watch_turns(task, *on);
  }

  task.own.enter(phase::running);
  device_probe found{.highest_priority = on->facts().highest_priority,
                     .lowest_priority = on->facts().lowest_priority};
  // More streams than there can be queues, or the count would only be a lower bound.
  const int most_queues =
      task.values().hw_queues.value_or(on->facts().is_host ? on->facts().units : 0);
  if (const int count = count_hardware_queues(*on, std::clamp(most_queues, 32, 128) + 8);
      count > 0) {
    found.hw_queues = count;
  }
  task.own.beat();
  if (depth != probe_depth::queues) {
    measure_ceilings(*on, effort_for(on->facts(), depth == probe_depth::everything), found);
  }
  return found;
}

}  // namespace cotenant
