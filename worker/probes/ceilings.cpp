#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>

#include "device/instruments.hpp"
#include "ipc/system/clock.hpp"
#include "worker/probes/probes.hpp"
#include "workloads/add/kernels.hpp"

namespace cotenant::worker {
namespace {

/// Two sets of streams, so that two things can go on at once, and a stopwatch over them.
class ceiling_bench {
 public:
  ceiling_bench(device::context& context, const probe_effort& effort) : effort_(effort) {
    for (std::size_t i = 0; i < 2 * effort.streams; ++i) {
      streams_.push_back(context.create_stream(stream_kind::non_blocking, 0));
    }
  }

  [[nodiscard]] device::stream& queue(std::size_t index) const { return *streams_.at(index); }

  /// The times of issuing some work and waiting for it, in ascending order, after one untimed run.
  [[nodiscard]] std::vector<double> seconds(const std::function<void()>& issue,
                                            std::size_t streams_used) const {
    std::vector<double> times;
    for (const ipc::instant end = ipc::now() + effort_.time_each;
         times.size() < 3 || ipc::now() < end;) {
      const ipc::instant start = ipc::now();
      issue();
      for (std::size_t i = 0; i < streams_used; ++i) {
        queue(i).synchronize();
      }
      times.push_back(to_seconds(ipc::now() - start));
    }
    times.erase(times.begin());
    std::ranges::sort(times);
    return times;
  }

  [[nodiscard]] double best_seconds(const std::function<void()>& issue) const {
    return seconds(issue, streams_.size()).front();
  }

  [[nodiscard]] double typical_us(const std::function<void()>& issue) const {
    const auto times = seconds(issue, 1);
    return times[times.size() / 2] * 1e6;
  }

  /// Each copy is spread over a set of streams of its own, and made several times in a row so that
  /// the wait at the end is a small part.
  [[nodiscard]] double gb_per_s(std::initializer_list<device::transfer> copies, int passes) const {
    double bytes = 0;
    const double time = best_seconds([&] {
      bytes = 0;
      for (int pass = 0; pass < passes; ++pass) {
        for (std::size_t next = 0; const device::transfer& whole : copies) {
          const std::size_t piece = whole.bytes / effort_.streams;
          for (std::size_t at = 0; at < piece * effort_.streams; at += piece) {
            queue(next++).copy({static_cast<char*>(whole.to) + at,
                                static_cast<const char*>(whole.from) + at, piece, whole.direction});
            bytes += static_cast<double>(piece);
          }
        }
      }
    });
    return bytes / time / 1e9;
  }

 private:
  probe_effort effort_;
  std::vector<std::unique_ptr<device::stream>> streams_;
};

device::buffer filled(device::context& context, std::size_t bytes, device::memory_place place) {
  device::buffer memory = context.allocate(bytes, place);
  // Bytes that make ordinary floats: some links and memories move zeros faster.
  std::memset(memory.on_host<char>(), 0x3d, bytes);
  return memory;
}

void measure_link(device::context& context, const ceiling_bench& bench, std::size_t bytes,
                  std::array<void*, 2> there, device_probe& into) {
  const device::buffer source = filled(context, bytes, device::memory_place::pinned);
  const device::buffer target = filled(context, bytes, device::memory_place::pinned);
  const device::buffer pageable = filled(context, bytes, device::memory_place::pageable);
  const device::transfer up{there[0], source.on_host<void>(), bytes,
                            device::copy_direction::upload};
  const device::transfer down{target.on_host<void>(), there[1], bytes,
                              device::copy_direction::download};
  const int passes = context.facts().is_host ? 1 : 2;
  into.h2d_gb_per_s = bench.gb_per_s({up}, passes);
  into.d2h_gb_per_s = bench.gb_per_s({down}, passes);
  into.duplex_gb_per_s = bench.gb_per_s({up, down}, passes);
  into.pipeline_gb_per_s =
      bench.gb_per_s({up, {down.to, down.from, bytes / 2, down.direction}}, passes);
  into.pageable_h2d_gb_per_s =
      bench.gb_per_s({{up.to, pageable.on_host<void>(), bytes, up.direction}}, 1);
  into.pageable_d2h_gb_per_s =
      bench.gb_per_s({{pageable.on_host<void>(), down.from, bytes, down.direction}}, 1);
}

device::kernel_call add_kernel_of(const workloads::vectors& on_device, int intensity,
                                  bool in_host_memory = false) {
  return workloads::add::add_call({.x = on_device.a,
                                   .b = on_device.b,
                                   .c = on_device.c,
                                   .count = on_device.count,
                                   .steps = {.intensity = intensity, .factor = 1, .increment = 1},
                                   .in_host_memory = in_host_memory});
}

/// The bytes that an add reads and writes, in three vectors that share `memory`.
double add_gb_per_s(const ceiling_bench& bench, const device::buffer& memory, std::size_t bytes,
                    bool in_host_memory) {
  constexpr std::size_t alignment = 1024;
  const std::size_t count = bytes / sizeof(float) / 3 / alignment * alignment;
  auto* const first = memory.on_device<float>();
  const device::kernel_call add =
      add_kernel_of({.a = first, .b = first + count, .c = first + (2 * count), .count = count}, 0,
                    in_host_memory);
  return static_cast<double>(3 * count * sizeof(float)) / 1e9 /
         bench.seconds([&] { bench.queue(0).launch(add); }, 1).front();
}

void measure_arithmetic(const ceiling_bench& bench, const probe_effort& effort,
                        const workloads::vectors& device_vectors, device_probe& into) {
  constexpr int wide_intensity = 4096;
  const std::size_t each = std::min(effort.elements_to_fill, device_vectors.count / effort.streams);
  const double wide = bench.best_seconds([&] {
    for (std::size_t i = 0; i < effort.streams; ++i) {
      bench.queue(i).launch(add_kernel_of(device_vectors.part(i * each, each), wide_intensity));
    }
  });
  into.multiply_adds_per_s =
      static_cast<double>(each * effort.streams) * (wide_intensity + 1) / wide;

  constexpr int long_intensity = 500'000;
  const device::kernel_call narrow = add_kernel_of(device_vectors.part(0, 4), long_intensity);
  into.dependent_step_ns =
      bench.seconds([&] { bench.queue(0).launch(narrow); }, 1).front() * 1e9 / long_intensity;
}

void measure_fixed_costs(device::context& context, const ceiling_bench& bench,
                         const workloads::vectors& device_vectors, device_probe& into) {
  device::stream& queue = bench.queue(0);
  into.kernel_round_trip_us = bench.typical_us([&] { queue.launch(device::empty_kernel()); });

  // Copies of a few bytes take a short cut that real ones do not, so these are longer, and their
  // time on the link is taken off.
  constexpr std::size_t bytes = 64 << 10;
  const device::buffer here = filled(context, 2 * bytes, device::memory_place::pinned);
  const device::kernel_call add = add_kernel_of(device_vectors.part(0, 4), 0);
  const double link_us =
      ((2 / into.h2d_gb_per_s.value_or(HUGE_VAL)) + (1 / into.d2h_gb_per_s.value_or(HUGE_VAL))) *
      bytes / 1e3;
  std::vector<double> issuing_us;
  const double query_us = bench.typical_us([&] {
    const ipc::instant start = ipc::now();
    queue.copy({device_vectors.a, here.on_host<char>(), bytes, device::copy_direction::upload});
    queue.copy({device_vectors.b, here.on_host<char>(), bytes, device::copy_direction::upload});
    queue.launch(add);
    queue.copy(
        {here.on_host<char>() + bytes, device_vectors.c, bytes, device::copy_direction::download});
    issuing_us.push_back(to_seconds(ipc::now() - start) * 1e6);
  });
  into.query_round_trip_us = std::max(query_us - link_us, *into.kernel_round_trip_us);
  std::ranges::sort(issuing_us);
  into.launch_us = issuing_us[issuing_us.size() / 2] / 4;
}

}  // namespace

void measure_ceilings(device::context& context, const probe_effort& effort, device_probe& into) {
  const std::size_t bytes = std::max(effort.memory_bytes, effort.link_bytes);
  const device::buffer first = context.allocate(bytes, device::memory_place::device);
  const device::buffer second = context.allocate(bytes, device::memory_place::device);
  const ceiling_bench bench{context, effort};
  {
    const device::buffer pattern =
        filled(context, std::size_t{1} << 20, device::memory_place::pinned);
    for (std::size_t at = 0; at < bytes; at += 1 << 20) {
      bench.queue(0).copy({first.on_device<char>() + at, pattern.on_host<char>(),
                           std::min<std::size_t>(bytes - at, 1 << 20),
                           device::copy_direction::upload});
    }
    bench.queue(0).synchronize();
  }
  const device::transfer within{second.on_device<void>(), first.on_device<void>(), bytes,
                                device::copy_direction::within_device};
  into.memory_gb_per_s = 2 * bench.gb_per_s({within}, context.facts().is_host ? 1 : 8);
  measure_link(context, bench, effort.link_bytes,
               {first.on_device<void>(), second.on_device<void>()}, into);

  if (!context.facts().is_host) {
    into.mapped_gb_per_s =
        add_gb_per_s(bench, filled(context, effort.link_bytes, device::memory_place::mapped),
                     effort.link_bytes, true);
  }
  const std::size_t half = bytes / sizeof(float) / 2;
  const workloads::vectors device_vectors{.a = first.on_device<float>(),
                                          .b = first.on_device<float>() + half,
                                          .c = second.on_device<float>(),
                                          .count = half};
  measure_arithmetic(bench, effort, device_vectors, into);
  measure_fixed_costs(context, bench, device_vectors, into);
}

double unit_memory_gb_per_s(device::context& masked, const probe_effort& effort) {
  const device::buffer memory = masked.allocate(effort.memory_bytes, device::memory_place::device);
  return add_gb_per_s(ceiling_bench{masked, effort}, memory, effort.memory_bytes, false) /
         masked.facts().units;
}

}  // namespace cotenant::worker
