// Each stream gets two kernels that wait on a latch. The second depends on the first, so it blocks
// the head of its queue, and every stream behind it there. With one kernel each, all would start.

#include <algorithm>
#include <atomic>
#include <span>
#include <thread>
#include <utility>

#include "device/instruments.hpp"
#include "worker/probes/probes.hpp"

namespace cotenant::worker {
namespace {

constexpr std::chrono::seconds latch_limit{5};

// The wait is counted in sleeps rather than in time, so that a stalled machine also waits longer.
constexpr int quiet_naps = 60;

int settled_count(std::span<std::uint32_t> started) {
  int count = 0;
  for (int quiet = 0, naps = 0; (quiet < quiet_naps || count == 0) && naps < 3000;
       ++quiet, ++naps) {
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
    const auto seen = static_cast<int>(std::ranges::count_if(
        started, [](std::uint32_t& flag) { return std::atomic_ref{flag}.load() != 0; }));
    if (std::exchange(count, seen) != seen) {
      quiet = 0;
    }
  }
  return count;
}

}  // namespace

int count_hardware_queues(device::context& context, int streams) {
  const auto count = static_cast<std::size_t>(streams);
  // The latch, then a flag for each first kernel, then one for each second.
  const std::size_t words = 1 + (2 * count);
  const device::buffer flags =
      context.allocate(words * sizeof(std::uint32_t), device::memory_place::mapped);
  auto* const here = flags.on_host<std::uint32_t>();
  auto* const there = flags.on_device<std::uint32_t>();
  std::vector<std::unique_ptr<device::stream>> queues;
  queues.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    queues.push_back(context.create_stream(stream_kind::non_blocking, 0));
  }

  const auto launch_all = [&](std::uint32_t latch) {
    std::fill_n(here, words, latch);
    for (std::size_t i = 0; i < count; ++i) {
      for (const std::size_t flag : {1 + i, 1 + count + i}) {
        queues[i]->launch(
            device::latch_kernel(there + flag, there, context.facts().ticks_in(latch_limit)));
      }
    }
  };
  const auto finish_all = [&] {
    std::atomic_ref{*here}.store(1);
    for (const auto& queue : queues) {
      queue->synchronize();
    }
  };
  // With the latch open first: loading a kernel, or a stream's first use, can wait for running
  // work.
  launch_all(1);
  finish_all();
  launch_all(0);
  const int started = settled_count({here + 1, count});
  finish_all();
  return started;
}

}  // namespace cotenant::worker
