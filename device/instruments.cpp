#include "device/instruments.hpp"

#include "device/counters_in_kernel.hpp"
#include "device/kernel_language.hpp"
#include "model/support/unit_set.hpp"

#ifndef COTENANT_GPU
#include <atomic>
#include <thread>

#include "ipc/system/affinity.hpp"
#endif

namespace cotenant::device {
namespace {

struct no_arguments {};

struct census_arguments {
  std::uint32_t* seen;
  int units;
  std::uint64_t dwell_ticks;
};

struct latch_arguments {
  std::uint32_t* started;
  const std::uint32_t* latch;
  std::uint64_t limit_ticks;
};

struct watch_arguments {
  clock_log* log;
  std::uint64_t span_ticks;
  std::uint64_t gap_ticks;
};

#ifdef COTENANT_GPU
#define COTENANT_ON_DEVICE __device__
#else
#define COTENANT_ON_DEVICE

#endif

COTENANT_ON_DEVICE void watch_clock(const watch_arguments& call) {
  const std::uint64_t began = device_clock();
  std::uint64_t last = began;
  std::uint32_t gaps = 0;
  while (last - began < call.span_ticks && gaps < clock_log::capacity) {
    const std::uint64_t reading = device_clock();
    if (reading - last > call.gap_ticks) {
      call.log->gaps[gaps++] = {.from = last, .to = reading};
    }
    last = reading;
  }
  call.log->began = began;
  call.log->ended = last;
  call.log->gap_count = gaps;
}

#ifdef COTENANT_GPU

__global__ void do_nothing() {}

// Blocks linger so that the scheduler has to spread them over all the units it may use.
__global__ void mark_unit(census_arguments call) {
  if (threadIdx.x == 0) {
    call.seen[device_unit_id() % max_units] = 1;
  }
  const std::uint64_t began = device_clock();
  while (device_clock() - began < call.dwell_ticks) {
  }
}

__global__ void await_latch(latch_arguments call) {
  *static_cast<volatile std::uint32_t*>(call.started) = 1;
  __threadfence_system();
  const std::uint64_t began = device_clock();
  while (*static_cast<const volatile std::uint32_t*>(call.latch) == 0 &&
         device_clock() - began < call.limit_ticks) {
  }
}

__global__ void await_and_signal(counter_orders orders) {
  await_counters(orders);
  signal_counter(orders);
}

__global__ void watch_clock_on_device(watch_arguments call) { watch_clock(call); }

gpu_stream_handle handle(void* stream) { return static_cast<gpu_stream_handle>(stream); }

void run_empty(const no_arguments& /*call*/, void* stream) {
  do_nothing<<<1, 1, 0, handle(stream)>>>();
}

void run_census(const census_arguments& call, void* stream) {
  constexpr unsigned blocks_per_unit = 32;
  mark_unit<<<call.units * blocks_per_unit, 256, 0, handle(stream)>>>(call);
}

void run_latch(const latch_arguments& call, void* stream) {
  await_latch<<<1, 1, 0, handle(stream)>>>(call);
}

void run_counters(const counter_orders& orders, void* stream) {
  await_and_signal<<<1, 32, 0, handle(stream)>>>(orders);
}

void run_watch(const watch_arguments& call, void* stream) {
  watch_clock_on_device<<<1, 1, 0, handle(stream)>>>(call);
}

#else

void run_empty(const no_arguments& /*call*/, void* /*stream*/) {}

// A queue is one thread, so it visits the CPUs that it may use in turn.
void run_census(const census_arguments& call, void* /*stream*/) {
  const auto allowed = ipc::allowed_cpus();
  for (const int cpu : allowed) {
    ipc::confine_this_thread({cpu});
    call.seen[ipc::current_cpu() % max_units] = 1;
  }
  ipc::confine_this_thread(allowed);
}

void run_latch(const latch_arguments& call, void* /*stream*/) {
  __atomic_store_n(call.started, 1, __ATOMIC_RELEASE);
  const std::uint64_t began = device_clock();
  while (__atomic_load_n(call.latch, __ATOMIC_ACQUIRE) == 0 &&
         device_clock() - began < call.limit_ticks) {
    std::this_thread::sleep_for(std::chrono::microseconds{500});
  }
}

void run_counters(const counter_orders& orders, void* /*stream*/) {
  await_counters(orders);
  signal_counter(orders);
}

void run_watch(const watch_arguments& call, void* /*stream*/) { watch_clock(call); }

#endif

}  // namespace

kernel_call empty_kernel() { return kernel_call::of<run_empty>(no_arguments{}); }

// NOLINTBEGIN(readability-non-const-parameter): the kernels write through them
kernel_call unit_census_kernel(std::uint32_t* seen, int units, std::uint64_t dwell_ticks) {
  return kernel_call::of<run_census>(
      census_arguments{.seen = seen, .units = units, .dwell_ticks = dwell_ticks});
}

kernel_call latch_kernel(std::uint32_t* started, const std::uint32_t* latch,
                         std::uint64_t limit_ticks) {
  return kernel_call::of<run_latch>(
      latch_arguments{.started = started, .latch = latch, .limit_ticks = limit_ticks});
}
// NOLINTEND(readability-non-const-parameter)

kernel_call counter_kernel(const counter_orders& orders) {
  return kernel_call::of<run_counters>(orders);
}

kernel_call clock_watch_kernel(clock_log* log, std::uint64_t span_ticks, std::uint64_t gap_ticks) {
  return kernel_call::of<run_watch>(
      watch_arguments{.log = log, .span_ticks = span_ticks, .gap_ticks = gap_ticks});
}

}  // namespace cotenant::device
