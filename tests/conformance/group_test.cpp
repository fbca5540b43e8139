// What ranks need of this back end, and that their work is right on it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <thread>

#include <fmt/format.h>

#include "device/instruments.hpp"
#include "device/memory_sharing.hpp"
#include "tests/conformance/subject.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

using namespace std::chrono_literals;

/// Eight counters in ordinary host memory that the device can reach.
struct mapped_counters {
  device::buffer memory = device::buffer::from_heap(1 << 16);
  device::buffer mapped = device::map_host_memory(memory.on_host<void>(), 1 << 16);

  mapped_counters() { std::fill_n(memory.on_host<std::uint64_t>(), 8, 0); }
  [[nodiscard]] std::atomic_ref<std::uint64_t> on_host(int index) const {
    return std::atomic_ref{memory.on_host<std::uint64_t>()[index]};
  }
  [[nodiscard]] std::uint64_t* on_device(int index) const {
    return mapped.on_device<std::uint64_t>() + index;
  }
};

TEST_CASE_METHOD(backend_fixture, "a stream waits until a value is reached, and no longer") {
  const auto context = open();
  const mapped_counters counters;
  const auto queue = context->create_stream(stream_kind::custom, 0);
  constexpr std::uint64_t beyond_32_bits = std::uint64_t{1} << 40U;
  queue->wait_for_value(counters.on_device(0), beyond_32_bits);
  queue->write_value(counters.on_device(1), beyond_32_bits + 7);
  counters.on_host(0) = beyond_32_bits - 1;
  std::this_thread::sleep_for(20ms);
  CHECK(counters.on_host(1) == 0);
  counters.on_host(0) = beyond_32_bits + 1;
  queue->synchronize();
  CHECK(counters.on_host(1) == beyond_32_bits + 7);
}

TEST_CASE_METHOD(backend_fixture,
                 "a kernel that waits in vain gives up, and nothing is signalled after it") {
  const auto context = open();
  const mapped_counters counters;
  const auto queue = context->create_stream(stream_kind::custom, 0);
  const bool is_reached = GENERATE(true, false);
  // Of the counters 3, 5 and 7 it waits for the first and the last.
  counters.on_host(3) = 6;
  counters.on_host(7) = is_reached ? 5 : 4;
  const device::counter_table table{.counters = counters.on_device(3),
                                    .stride = 2,
                                    .own_counter = counters.on_device(1),
                                    .timed_out = counters.on_device(2),
                                    .limit_ticks = context->facts().ticks_in(10ms)};
  const device::buffer memory = context->allocate(sizeof table, device::memory_place::device);
  auto* const on_device = memory.on_device<device::counter_table>();
  queue->copy({on_device, &table, sizeof table, device::copy_direction::upload});
  queue->launch(
      device::counter_kernel({.table = on_device, .awaited = 0b101, .least = 5, .signal = 8}));
  queue->launch(device::counter_kernel({.table = on_device, .signal = 9}));
  queue->synchronize();
  CHECK(counters.on_host(1) == (is_reached ? 9U : 0U));
  CHECK(counters.on_host(2) == (is_reached ? 0U : 1U));
}

struct group_fixture : backend_fixture, workspace {
  group_fixture() { use_launcher_of_this_tree(); }

  /// Every worker checks its own results, so a point with figures was right.
  void check_points(const std::string& flags, std::size_t expected,
                    const char* wait = "block") const {
    const json points =
        run_json(fmt::format("{} --backend {} --duration 20ms --warmup 0 --repeats 1 --wait {} "
                             "--no-probe --observe off --quiet",
                             flags, name_of(backend->kind()), wait))["points"];
    REQUIRE(points.size() == expected);
    for (const json& point : points) {
      INFO(point["settings"].dump());
      CHECK(point["status"] == "ok");
      CHECK(point["trials"][0]["verified"] == true);
    }
  }
};

TEST_CASE_METHOD(group_fixture, "an all-reduce is right for every algorithm and way of waiting") {
  // With 5 elements, one of three ranks has an empty chunk.
  check_points(
      "--workload all-reduce --procs 3 --size 5,4099 --algorithm ring,direct --peer-wait "
      "host,stream,kernel",
      12);
  // A thread that spins sees a kernel's signal, and one that sleeps waits for an event. The longer
  // vector takes several blocks.
  check_points(
      "--workload all-reduce --procs 2 --size 100003 --algorithm ring,direct --peer-wait "
      "host,kernel",
      4, "spin");
  check_points(
      "--workload all-reduce --procs 1,2,4 --size 1001 --algorithm ring,direct --sharing threads",
      6);
}

TEST_CASE_METHOD(group_fixture, "stages are right with any number of queries in flight") {
  check_points(
      "--workload stages --procs 3 --layers 4 --matrix 21 --inflight 1,7 --peer-wait "
      "host,stream,kernel",
      6);
  check_points("--workload stages --procs 1,2 --matrix 64 --inflight 3 --sharing threads", 2);
}

TEST_CASE_METHOD(group_fixture, "a split product is right over several layers") {
  check_points(
      "--workload split-matmul --procs 3 --layers 2 --matrix 21 --algorithm ring,direct "
      "--peer-wait host,stream",
      4);
  check_points("--workload split-matmul --procs 2 --matrix 4,128 --sharing threads", 2);
}

TEST_CASE_METHOD(group_fixture, "the vendor's BLAS is exact in both precisions", "[blas]") {
  const std::string blas = " --library blas --precision fp32,fp16";
  check_points("--workload matmul --matrix 22 --size 1452 --slices 2" + blas, 2);
  check_points("--workload stages --procs 2 --matrix 22" + blas, 2);
  check_points("--workload split-matmul --procs 3 --layers 2 --matrix 22" + blas, 2);
}

}  // namespace

}  // namespace cotenant::testing
