// The whole pipeline gives right answers on this back end, and a wrong device does not get past it.

#include <string>
#include <thread>

#include "ipc/segment.hpp"
#include "tests/conformance/subject.hpp"
#include "tests/faulty/faulty_device.hpp"
#include "tests/support/builders.hpp"
#include "worker/query_loop.hpp"

namespace cotenant::testing {
namespace {

/// Runs the measured loop until it has completed some queries, and returns how many.
std::uint64_t run_for(workloads::workload_run& run, std::uint64_t at_least) {
  const ipc::segment segment = ipc::segment::create("", 1, 0);
  const ipc::slot slot = segment.slot_of(0);
  segment.controls().advance(ipc::directive::run);
  const std::jthread launcher{[&](const std::stop_token& failed) {
    while (slot.heartbeat() < at_least && !failed.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::microseconds{200});
    }
    segment.controls().advance(ipc::directive::finish);
  }};
  segment.controls().publish({.opens = ipc::now(), .closes = ipc::now() + std::chrono::hours{1}});
  ipc::meter meter{segment, 0};
  REQUIRE(meter.await_start());
  worker::query_loop{run, {}}.run(meter);
  return slot.heartbeat();
}

std::unique_ptr<workloads::workload_run> run_of(device::context& context,
                                                const std::string& assignments) {
  return workloads::make_listed_run({context, settings_from(assignments), 0, 1});
}

void check_pipeline(const backend_fixture& tested, const std::string& assignments,
                    const unit_set& units = {}) {
  INFO(assignments);
  const auto settings = pipeline_of(settings_from(assignments));
  faulty_device context{tested.open(units, settings.wait)};
  const auto run = workloads::make_listed_run({context, settings, 0, 42});
  REQUIRE_NOTHROW(run->verify());
  std::int64_t launches = 0;
  context.faults.on_launch = [&] { return ++launches > 0; };
  const auto counted = static_cast<std::int64_t>(run_for(*run, 6));
  if (settings.submit == workloads::submit_mode::streams) {
    CHECK(launches == counted * settings.pattern().kernels_per_query());
  }
  CHECK_NOTHROW(run->check_everything());
}

TEST_CASE_METHOD(backend_fixture, "odd sizes are right however they are sliced", "[odd]") {
  const auto* const size = GENERATE(
      "size=1 slices=1", "size=3 slices=3", "size=7 slices=2", "size=129 slices=5",
      "size=1001 slices=7", "size=4097 slices=64", "size=300007 slices=1", "size=100003 slices=3");
  const auto* const memory =
      GENERATE(" memory=pinned", " memory=pageable", " memory=mapped", " memory=resident",
               " uploads=joined", " uploads=joined memory=pageable");
  check_pipeline(*this, std::string{size} + memory + " streams=3 kernels=2 intensity=19");
}

TEST_CASE_METHOD(backend_fixture, "a query that the CPU has a share in is right", "[odd]") {
  const auto* const work =
      GENERATE("size=4099 kernels=2 intensity=3", "workload=matmul matrix=9 size=810");
  const auto* const way = GENERATE(" host-share=30", " host-share=70 inflight=2 memory=mapped",
                                   " host-share=50 uploads=joined refill=true");
  check_pipeline(*this, std::string{work} + way);
}

TEST_CASE_METHOD(backend_fixture, "every stream kind is right in every order") {
  const auto* const kind = GENERATE("custom", "default", "priority", "non-blocking", "per-thread");
  const auto* const order = GENERATE("depth-first", "breadth-first", "by-engine");
  const auto* const rest = GENERATE("", "inflight=3 refill=true wait=block",
                                    "null-stream-op=copy inflight=2", "null-stream-op=kernel");
  check_pipeline(*this, std::string{"size=20011 streams=3 slices=7 kernels=3 stream-kind="} + kind +
                            " order=" + order + " " + rest);
}

TEST_CASE_METHOD(backend_fixture, "graphs are right in every order", "[odd]") {
  const auto* const shape = GENERATE("order=depth-first", "order=breadth-first", "order=by-engine",
                                     "memory=mapped", "memory=resident", "stream-kind=per-thread",
                                     "stream-kind=non-blocking taper=60 uploads=joined");
  check_pipeline(*this, std::string{"submit=graph size=20011 streams=3 slices=7 kernels=3 "} +
                            shape + GENERATE("", " inflight=3 wait=block"));
}

TEST_CASE_METHOD(backend_fixture, "the ring is right with fewer and with more tasks than servers",
                 "[odd]") {
  const auto* const shape =
      GENERATE("size=1 slices=1", "size=16Ki slices=1 inflight=16", "size=1001 slices=7 inflight=5",
               "size=100003 slices=3 taper=50", "size=4097 slices=64 inflight=2");
  check_pipeline(*this,
                 std::string{"submit=ring memory=mapped "} + shape +
                     GENERATE("", " intensity=19 refill=true wait=block stream-kind=priority"));
}

TEST_CASE_METHOD(backend_fixture,
                 "a resident kernel that is left waiting ends, and the next query revives it") {
  const auto context = open();
  const auto run = run_of(*context, "submit=ring memory=mapped size=5000 slices=3");
  workloads::query_lane& only = *run->lanes().front();
  for (int round = 0; round < 3; ++round) {
    only.prepare();
    only.submit();
    only.await();
    CHECK_NOTHROW(only.check());
    run->first_stream().synchronize();  // returns only because of the lease
  }
}

TEST_CASE_METHOD(backend_fixture, "a mapped vector of many times the kernel's threads is right") {
  check_pipeline(*this, GENERATE("memory=mapped size=1000003 slices=1",
                                 "memory=mapped size=1000003 slices=3 intensity=300"));
}

TEST_CASE_METHOD(backend_fixture, "matrix products are right at any side", "[odd]") {
  const auto* const shape = GENERATE("matrix=5 size=175 slices=3", "matrix=64 size=8Ki",
                                     "matrix=131 size=51483 slices=2");
  check_pipeline(*this, std::string{"workload=matmul "} + shape +
                            GENERATE(" memory=pinned", " memory=mapped"));
}

TEST_CASE_METHOD(backend_fixture, "matrices that are not uploaded in the window are caught") {
  faulty_device context{open()};
  const auto run = run_of(context, "workload=matmul matrix=16 size=1Ki");
  run->verify();
  run_for(*run, 3);
  context.faults.on_copy = [](device::transfer& what) {
    return what.direction != device::copy_direction::upload;
  };
  CHECK_THROWS_AS(run_for(*run, 2), workloads::wrong_result);
}

TEST_CASE_METHOD(backend_fixture, "the arithmetic stays exact at its limits") {
  check_pipeline(*this, GENERATE("size=5 slices=1 intensity=10M kernels=2",
                                 "size=64 kernels=1024 intensity=17000", "size=4096 streams=1024"));
}

TEST_CASE_METHOD(backend_fixture, "the pipeline is right under a mask", "[masks]") {
  const auto* const rest =
      GENERATE("", "order=by-engine", "memory=mapped inflight=2", "submit=graph streams=1",
               "submit=ring memory=mapped inflight=8");
  check_pipeline(*this, std::string{"size=20011 "} + rest,
                 unit_range(0, std::max(info.mask_granularity.value_or(1), info.mask_dies)));
}

TEST_CASE_METHOD(backend_fixture, "a device that is wrong from the start fails verification") {
  faulty_device context{open()};
  int launches = 0;
  SECTION("it skips one kernel of a chain") {
    context.faults.on_launch = [&] { return ++launches != 2; };
  }
  SECTION("it drops the last element of a download") {
    context.faults.on_copy = [](device::transfer& what) {
      what.bytes -= what.direction == device::copy_direction::download ? sizeof(float) : 0;
      return true;
    };
  }
  SECTION("it downloads from the wrong place") {
    context.faults.on_copy = [](device::transfer& what) {
      if (what.direction == device::copy_direction::download) {
        what = {what.to, static_cast<const float*>(what.from) + 1, what.bytes - sizeof(float),
                what.direction};
      }
      return true;
    };
  }
  const auto run = run_of(context, "size=5000 kernels=3 intensity=100000");
  CHECK_THROWS_AS(run->verify(), workloads::wrong_result);
}

TEST_CASE_METHOD(backend_fixture,
                 "a device that starts to skip work in the window is caught at once") {
  faulty_device context{open()};
  const auto run = run_of(context, "size=5000");
  run->verify();
  run_for(*run, 3);
  int uploads = 0;
  SECTION("kernels") {
    context.faults.on_launch = [] { return false; };
  }
  SECTION("downloads") {
    context.faults.on_copy = [](device::transfer& what) {
      return what.direction != device::copy_direction::download;
    };
  }
  SECTION("uploads of a") {
    context.faults.on_copy = [&](device::transfer& what) {
      return what.direction != device::copy_direction::upload || ++uploads % 2 == 0;
    };
  }
  SECTION("uploads of b") {
    context.faults.on_copy = [&](device::transfer& what) {
      return what.direction != device::copy_direction::upload || ++uploads % 2 == 1;
    };
  }
  CHECK_THROWS_AS(run_for(*run, 2), workloads::wrong_result);
}

TEST_CASE_METHOD(backend_fixture,
                 "resident data that nothing computed in the window is caught after it") {
  faulty_device context{open()};
  const auto run = run_of(context, "size=5000 memory=resident");
  run->verify();
  context.faults.on_launch = [] { return false; };
  run_for(*run, 3);
  CHECK_THROWS_AS(run->check_everything(), workloads::wrong_result);
}

}  // namespace
}  // namespace cotenant::testing
