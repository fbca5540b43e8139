// What the device interface promises. Order is shown with latches, never with timing.

#include <atomic>
#include <numeric>
#include <thread>

#include "device/instruments.hpp"
#include "ipc/system/clock.hpp"
#include "tests/conformance/subject.hpp"
#include "worker/probes/probes.hpp"

namespace cotenant::testing {
namespace {

/// Kernels that wait until the test lets them go, and kernels that only show that they ran.
class latch_board {
 public:
  explicit latch_board(device::context& context)
      : memory_(context.allocate(4 * sizeof(std::uint32_t), device::memory_place::mapped)),
        limit_(context.facts().ticks_in(std::chrono::seconds{20})) {
    const auto loader = context.create_stream(stream_kind::custom, 0);
    std::fill_n(memory_.on_host<std::uint32_t>(), 4, 1);
    mark(*loader);
    loader->synchronize();
    std::fill_n(memory_.on_host<std::uint32_t>(), 3, 0);
  }

  void hold(device::stream& queue) const {
    queue.launch(device::latch_kernel(there(holding), there(released), limit_));
  }
  void mark(device::stream& queue) const {
    queue.launch(device::latch_kernel(there(marked), there(always_set), limit_));
  }
  void release() const { here(released).store(1); }
  [[nodiscard]] bool has_marked() const { return here(marked).load() != 0; }

  /// Gives a mark that is wrongly free to run the time to do so.
  [[nodiscard]] bool marks_while_held() const {
    for (const ipc::instant end = ipc::now() + std::chrono::seconds{10};
         here(holding).load() == 0 && ipc::now() < end;) {
      std::this_thread::yield();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{50});
    return has_marked();
  }

 private:
  enum word : std::uint8_t { holding, released, marked, always_set };

  [[nodiscard]] std::atomic_ref<std::uint32_t> here(word which) const {
    return std::atomic_ref{memory_.on_host<std::uint32_t>()[which]};
  }
  [[nodiscard]] std::uint32_t* there(word which) const {
    return memory_.on_device<std::uint32_t>() + which;
  }

  device::buffer memory_;
  std::uint64_t limit_;
};

TEST_CASE_METHOD(backend_fixture, "a device describes itself, and opens as described") {
  const auto context = open();
  CHECK(info.backend == backend->kind());
  CHECK_FALSE(info.name.empty());
  CHECK(info.memory_bytes > (1 << 26));
  CHECK(context->facts().units == info.units);
  CHECK(context->facts().id == (info.uuid ? info.uuid : info.pci_address));
}

TEST_CASE_METHOD(backend_fixture, "copies make the round trip on every kind of stream") {
  const auto kind = GENERATE(stream_kind::custom, stream_kind::null_stream, stream_kind::priority,
                             stream_kind::non_blocking, stream_kind::per_thread);
  const auto place = GENERATE(device::memory_place::pinned, device::memory_place::pageable);
  const auto context =
      open({}, place == device::memory_place::pinned ? wait_mode::spin : wait_mode::block);
  constexpr std::size_t count = 100'003;
  const device::buffer host = context->allocate(2 * count * sizeof(int), place);
  const device::buffer there =
      context->allocate(2 * count * sizeof(int), device::memory_place::device);
  std::iota(host.on_host<int>(), host.on_host<int>() + (2 * count), 7);

  const auto queue = context->create_stream(kind, 0);
  queue->copy({there.on_device<int>(), host.on_host<int>(), count * sizeof(int),
               device::copy_direction::upload});
  queue->copy({there.on_device<int>() + count, there.on_device<int>(), count * sizeof(int),
               device::copy_direction::within_device});
  queue->copy({host.on_host<int>() + count, there.on_device<int>() + count, count * sizeof(int),
               device::copy_direction::download});
  queue->synchronize();
  CHECK(std::equal(host.on_host<int>(), host.on_host<int>() + count, host.on_host<int>() + count));
  CHECK(queue->blocking() == (kind != stream_kind::non_blocking));
}

TEST_CASE_METHOD(backend_fixture, "the null stream and blocking streams wait for each other") {
  const auto context = open();
  const latch_board board{*context};
  auto first = context->create_stream(stream_kind::null_stream, 0);
  auto second = context->create_stream(GENERATE(stream_kind::custom, stream_kind::per_thread), 0);
  if (GENERATE(false, true)) {
    std::swap(first, second);
  }
  board.hold(*first);
  board.mark(*second);
  CHECK_FALSE(board.marks_while_held());
  board.release();
  second->synchronize();
  CHECK(board.has_marked());
}

TEST_CASE_METHOD(backend_fixture, "a non-blocking stream does not wait for the null stream") {
  const auto context = open();
  REQUIRE(worker::count_hardware_queues(*context, 2) == 2);
  const auto null = context->create_stream(stream_kind::null_stream, 0);
  // Streams are dealt over queues, so of two at least one is not in the null stream's.
  const std::array free{context->create_stream(stream_kind::non_blocking, 0),
                        context->create_stream(stream_kind::non_blocking, 0)};
  const latch_board board{*context};
  board.hold(*null);
  for (const auto& each : free) {
    board.mark(*each);
  }
  for (const ipc::instant end = ipc::now() + std::chrono::seconds{10};
       !board.has_marked() && ipc::now() < end;) {
    std::this_thread::yield();
  }
  CHECK(board.has_marked());
  board.release();
  for (const auto& each : free) {
    each->synchronize();
  }
  null->synchronize();
}

TEST_CASE_METHOD(backend_fixture, "an event chains two streams and times what lies between") {
  const auto context = open();
  const latch_board board{*context};
  const auto first = context->create_stream(stream_kind::non_blocking, 0);
  const auto second = context->create_stream(stream_kind::non_blocking, 0);
  const auto before = context->create_event(device::event_use::timing);
  const auto after = context->create_event(device::event_use::timing);
  first->record(*before);
  board.hold(*first);
  first->record(*after);
  second->wait_for(*after);
  board.mark(*second);
  CHECK_FALSE(board.marks_while_held());
  CHECK_FALSE(second->idle());
  CHECK_FALSE(after->reached());
  board.release();
  second->synchronize();
  CHECK(second->idle());
  CHECK(board.has_marked());
  after->synchronize();
  CHECK(after->since(*before) >= std::chrono::milliseconds{49});  // it was held for 50
}

TEST_CASE_METHOD(backend_fixture,
                 "priorities are granted within the range and clamped outside it") {
  const auto context = open();
  const device::device_facts& facts = context->facts();
  CHECK(facts.highest_priority <= facts.lowest_priority);
  CHECK(context->create_stream(stream_kind::priority, facts.highest_priority)->priority() ==
        facts.highest_priority);
  CHECK(context->create_stream(stream_kind::priority, -100)->priority() == facts.highest_priority);
  CHECK(context->create_stream(stream_kind::priority, 100)->priority() == facts.lowest_priority);
  CHECK(context->create_stream(stream_kind::custom, facts.highest_priority)->priority() == 0);
}

TEST_CASE_METHOD(backend_fixture, "a latch kernel gives up at its time limit") {
  const auto context = open();
  const device::buffer flags =
      context->allocate(2 * sizeof(std::uint32_t), device::memory_place::mapped);
  std::fill_n(flags.on_host<std::uint32_t>(), 2, 0);
  const auto queue = context->create_stream(stream_kind::custom, 0);
  queue->launch(device::latch_kernel(flags.on_device<std::uint32_t>(),
                                     flags.on_device<std::uint32_t>() + 1,
                                     context->facts().ticks_in(std::chrono::milliseconds{5})));
  queue->synchronize();
  CHECK(*flags.on_host<std::uint32_t>() == 1);
}

TEST_CASE_METHOD(backend_fixture,
                 "kernels run on the units of their mask, and disjoint masks on different ones") {
  const auto census = [&](const unit_set& mask, stream_kind kind) {
    const auto context = open(mask);
    const auto queue = context->create_stream(kind, 0);
    const unit_set used = worker::units_in_use(*context, *queue);
    CHECK(context->facts().units == (mask.empty() ? info.units : std::ssize(mask)));
    if (context->facts().unit_ids_distinct) {
      CHECK(std::ssize(used) == context->facts().units);
    }
    return context->facts().unit_ids_distinct ? used : mask;
  };
  census({}, stream_kind::custom);
  const int step = std::max(info.mask_granularity.value_or(1), info.mask_dies);
  const int half = info.maskable_units / 2 / step * step;
  if (!info.mask_granularity) {
    CHECK_THROWS(open({0}));
  } else if (half > 0) {
    const unit_set lower = census(unit_range(0, half), stream_kind::custom);
    CHECK_FALSE(overlap(lower, census(unit_range(half, half), stream_kind::custom)));
    if (info.masks_null_stream) {
      CHECK(census(unit_range(0, half), stream_kind::null_stream) == lower);
    }
    if (info.masks_per_thread_stream) {
      CHECK(census(unit_range(0, half), stream_kind::per_thread) == lower);
    }
    census({}, stream_kind::custom);
  }
}

}  // namespace
}  // namespace cotenant::testing
