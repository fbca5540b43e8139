// The open loop, on made-up times.

#include "ipc/meter.hpp"
#include "ipc/segment.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

ipc::instant at_s(double seconds) { return ipc::instant{from_seconds(seconds)}; }

TEST_CASE("a tenant's rate is divided over its workers, whose uniform arrivals take turns") {
  std::atomic<std::uint64_t> unused;
  ipc::arrivals second{{.procs = 4, .rate = 100, .arrival = arrival_kind::uniform, .rank = 1},
                       unused};
  second.start({.warm_up_begins = at_s(5)});
  CHECK(second.next() == at_s(5.01));
  CHECK(second.take({}).scheduled == at_s(5.01));
  CHECK(second.next() == at_s(5.05));
}

TEST_CASE("workers that share a queue take each of its arrivals once, in order") {
  std::atomic<std::uint64_t> unused = 0;
  ipc::arrivals whole{{.rate = 100, .seed = 7}, unused};
  whole.start({.warm_up_begins = at_s(5)});
  std::atomic<std::uint64_t> tickets = 0;
  std::vector<ipc::arrivals> workers;
  for (const int rank : {0, 1, 2}) {
    workers
        .emplace_back(ipc::contract{.procs = 3,
                                    .rate = 100,
                                    .dispatch = dispatch_mode::shared,
                                    .seed = 7,
                                    .rank = rank},
                      tickets)
        .start({.warm_up_begins = at_s(5)});
  }
  for (std::size_t query = 0; query < 100; ++query) {
    ipc::arrivals& free = workers[query * query % 7 % 3];
    CHECK(free.take({}).scheduled == whole.take({}).scheduled);
  }
  // The first to give up accounts for all the rest.
  const ipc::window window{.opens = at_s(5), .closes = whole.next() + std::chrono::seconds{1}};
  const auto counters = std::make_unique<ipc::tally>();
  workers[0].give_up(*counters, window.closes, window);
  workers[1].give_up(*counters, window.closes, window);
  ipc::arrivals ahead = whole;
  std::uint64_t waiting = 0;
  while (ahead.take({}).scheduled < window.closes) {
    ++waiting;
  }
  CHECK(counters->unfinished == waiting);
  CHECK(workers[2].next() == whole.next());
  CHECK(workers[2].take({}).given_up);
}

TEST_CASE("exactly the arrivals of the window are given up") {
  std::atomic<std::uint64_t> unused;
  const ipc::window window{.opens = at_s(1), .closes = at_s(2.1)};
  ipc::arrivals schedule{{.rate = 2, .arrival = arrival_kind::uniform}, unused};
  schedule.start(window);
  const int served = GENERATE(0, 4, 5);
  for (int query = 0; query < served; ++query) {
    static_cast<void>(schedule.take({}));
  }
  const auto counters = std::make_unique<ipc::tally>();
  schedule.give_up(*counters, at_s(3), window);
  CHECK(std::cmp_equal(counters->unfinished, std::min(5 - served, 3)));
  CHECK(schedule.next() == at_s(served * 0.5));
}

TEST_CASE("a worker is running only once all of its first queries have finished") {
  const ipc::segment segment = ipc::segment::create("", 1, 0);
  segment.controls().advance(ipc::directive::run);
  ipc::meter meter{segment, 0, {.rate = 2}};
  REQUIRE(meter.await_start());
  const std::array first{meter.begin_query(), meter.begin_query()};
  meter.count(first[0]);
  CHECK_FALSE(meter.query_due());
  CHECK(segment.slot_of(0).reached() == ipc::phase::first_query);
  meter.count(first[1]);
  CHECK(segment.slot_of(0).reached() == ipc::phase::running);
}

TEST_CASE("Poisson arrivals have the rate's mean, and exponential gaps") {
  std::atomic<std::uint64_t> unused;
  ipc::arrivals schedule{{.rate = 1000, .seed = 7}, unused};
  schedule.start({});
  int long_gaps = 0;
  for (int i = 0; i < 100'000; ++i) {
    const ipc::instant before = schedule.take({}).scheduled.value_or(ipc::instant{});
    long_gaps += schedule.next() - before > std::chrono::milliseconds{1} ? 1 : 0;
  }
  CHECK(to_seconds(schedule.next() - at_s(0)) == Approx(100).epsilon(0.01));
  CHECK(long_gaps == Approx(100'000 / std::exp(1)).epsilon(0.02));
}

TEST_CASE("an overloaded worker gives up its backlog in bounded time, and every arrival counts") {
  const ipc::segment segment = ipc::segment::create("", 1, 0);
  const ipc::slot slot = segment.slot_of(0);
  segment.controls().advance(ipc::directive::run);
  ipc::meter meter{segment, 0, {.rate = 1000, .arrival = arrival_kind::uniform}};
  REQUIRE(meter.await_start());
  meter.count({});
  segment.controls().publish({.opens = at_s(1), .closes = at_s(2), .warm_up_begins = at_s(1)});
  // A query arrives every millisecond, and takes ten.
  int served = 0;
  for (; slot.reached() != ipc::phase::measured && served < 1000; ++served) {
    const ipc::instant started = at_s(1 + (served * 0.01));
    meter.count({.started = started,
                 .submitted = started,
                 .completed = started + from_seconds(0.01),
                 .scheduled = at_s(1 + (served * 0.001)),
                 .number = static_cast<std::uint64_t>(served)});
  }
  const latency_histogram latency{slot.counters().recorders.front()};
  CHECK(served == 127);
  CHECK(slot.counters().queries == Approx(100));
  CHECK(slot.counters().unfinished == 873);
  CHECK(static_cast<double>(latency.count()) == Approx(1000).margin(1));
  CHECK(latency.quantile_ms(0.99) > 1000);
}

}  // namespace
}  // namespace cotenant::testing
