// The open loop, on made-up times.

#include "ipc/meter.hpp"
#include "ipc/segment.hpp"
#include "launcher/procedures/rate_search.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

ipc::instant at_s(double seconds) { return ipc::instant{from_seconds(seconds)}; }

TEST_CASE("a tenant's rate is divided over its workers, whose uniform arrivals take turns") {
  ipc::arrivals second{{.procs = 4, .rate = 100, .arrival = arrival_kind::uniform, .rank = 1}};
  second.restart(at_s(5));
  CHECK(second.next() == at_s(5.01));
  second.advance();
  CHECK(second.next() == at_s(5.05));
}

TEST_CASE("Poisson arrivals have the rate's mean, and exponential gaps") {
  ipc::arrivals schedule{{.rate = 1000, .seed = 7}};
  schedule.restart(at_s(0));
  int long_gaps = 0;
  for (int i = 0; i < 100'000; ++i) {
    const ipc::instant before = schedule.next();
    schedule.advance();
    long_gaps += schedule.next() - before > std::chrono::milliseconds{1} ? 1 : 0;
  }
  CHECK(to_seconds(schedule.next() - at_s(0)) == Approx(100).epsilon(0.01));
  CHECK(long_gaps == Approx(100'000 / std::exp(1)).epsilon(0.02));
}

TEST_CASE("an overloaded worker gives up its backlog in bounded time, and every arrival counts") {
  const ipc::segment segment = ipc::segment::create("", 1, 0);
  const ipc::slot slot = segment.slot_of(0);
  segment.controls().advance(ipc::directive::run);
  ipc::meter meter{segment.controls(), slot, {.rate = 1000, .arrival = arrival_kind::uniform}};
  REQUIRE(meter.await_start());
  meter.count({});
  segment.controls().publish({.opens = at_s(1), .closes = at_s(2)});
  // A query arrives every millisecond, and takes ten.
  int served = 0;
  for (; slot.reached() != ipc::phase::measured && served < 1000; ++served) {
    const ipc::instant started = at_s(1 + (served * 0.01));
    meter.count({.started = started,
                 .submitted = started,
                 .completed = started + from_seconds(0.01),
                 .scheduled = at_s(1 + (served * 0.001))});
  }
  const latency_histogram latency{slot.counters().latency};
  CHECK(served == 127);
  CHECK(slot.counters().queries == Approx(100));
  CHECK(slot.counters().unfinished == 874);
  CHECK(static_cast<double>(latency.count()) == Approx(1000).margin(1));
  CHECK(latency.quantile_ms(0.99) > 1000);
}

TEST_CASE("the search for the highest rate ends just under the limit") {
  const double limit = GENERATE(30.0, 333.0, 990.0);
  const double found =
      launcher::highest_passing_rate(1000, [&](double rate) { return rate <= limit; });
  CHECK(found <= limit);
  CHECK(found > 0.96 * limit);
  CHECK(launcher::highest_passing_rate(1024, [](double) { return false; }) == 16);
}

}  // namespace
}  // namespace cotenant::testing
