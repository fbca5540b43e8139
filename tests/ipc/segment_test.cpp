#include "ipc/segment.hpp"

#include <cstring>
#include <thread>

#include <fcntl.h>
#include <sys/stat.h>

#include "ipc/meter.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

ipc::instant at_ms(int milliseconds) {
  return ipc::instant{std::chrono::milliseconds{milliseconds}};
}
ipc::query_times query_ms(int started, int completed) {
  return {at_ms(started), at_ms(started + 1), at_ms(completed)};
}

TEST_CASE("a worker sees the job, and the launcher its report") {
  const ipc::segment created = ipc::segment::create("the job", 3, 10);
  const ipc::segment attached = ipc::segment::attach(created.path());
  CHECK(attached.job_text() == "the job");
  attached.slot_of(2).finish("0123456789");
  attached.slot_of(1).fail("a cause that is too long");
  CHECK(created.slot_of(2).text() == "0123456789");
  CHECK(created.slot_of(2).reached() == ipc::phase::done);
  CHECK(created.slot_of(1).failure() == "a cause th");
  CHECK_FALSE(created.slot_of(0).failure());
  CHECK_THROWS_AS(attached.slot_of(0).finish("01234567890"), std::length_error);
  CHECK_THROWS_AS(attached.slot_of(3), std::out_of_range);
}

TEST_CASE("the segment is private, cannot shrink, and is told from other files") {
  const ipc::segment created = ipc::segment::create("", 1, 10);
  const ipc::descriptor file{open(created.path().c_str(), O_RDWR | O_CLOEXEC)};
  struct stat status{};
  REQUIRE(fstat(file.get(), &status) == 0);
  CHECK((status.st_mode & 0777U) == 0600);
  CHECK(ftruncate(file.get(), 1) == -1);
  REQUIRE(pwrite(file.get(), "\x63", 1, 8) == 1);
  CHECK_THROWS_WITH(ipc::segment::attach(created.path()), contains("different versions"));
  REQUIRE(pwrite(file.get(), "x", 1, 0) == 1);
  CHECK_THROWS_WITH(ipc::segment::attach(created.path()), contains("not a cotenant segment"));
}

TEST_CASE("lengths and phases that a worker wrote are not trusted") {
  const auto state = std::make_unique<ipc::slot_state>();
  std::array<char, 4> text{};
  state->text_bytes = 1ULL << 60U;
  state->reached = 200;
  CHECK(ipc::slot{*state, text}.text().size() == 4);
  CHECK(ipc::slot{*state, text}.reached() == ipc::phase::starting);
}

TEST_CASE("the barrier holds workers until it is released, and an abandoned trial stays so") {
  const ipc::segment segment = ipc::segment::create("", 1, 0);
  const ipc::directive verdict = GENERATE(ipc::directive::run, ipc::directive::abandon);
  bool started = false;
  {
    const std::jthread worker{[&] { started = ipc::meter{segment, 0}.await_start(); }};
    while (segment.slot_of(0).reached() != ipc::phase::ready) {
      std::this_thread::yield();
    }
    segment.controls().advance(verdict);
  }
  CHECK(started == (verdict == ipc::directive::run));
  segment.controls().advance(ipc::directive::run);
  CHECK(segment.controls().current() == verdict);
}

TEST_CASE("queries across the window's edges count pro rata, and the load goes on after it") {
  const ipc::segment segment = ipc::segment::create("", 1, 0);
  const ipc::slot slot = segment.slot_of(0);
  segment.controls().advance(ipc::directive::run);
  ipc::meter meter{segment, 0};
  REQUIRE(meter.await_start());
  meter.count(query_ms(0, 90));
  CHECK(slot.reached() == ipc::phase::running);
  segment.controls().publish({at_ms(100), at_ms(200)});
  for (const auto& query : {query_ms(90, 130), query_ms(130, 180), query_ms(180, 280)}) {
    meter.count(query);
  }
  CHECK(slot.reached() == ipc::phase::running);
  meter.count(query_ms(280, 300));
  CHECK(slot.reached() == ipc::phase::measured);
  CHECK(meter.keep_running());
  CHECK(slot.counters().queries == Approx(0.75 + 1 + 0.2));
  CHECK(latency_histogram{slot.counters().recorders.front()}.count() == 2);
  CHECK(latency_histogram{slot.counters().recorders.front()}.quantile_ms(1) ==
        100);  // it crossed the close
  CHECK(slot.counters().submitting == std::chrono::milliseconds{2});
}

TEST_CASE("a query longer than the window counts its share") {
  const auto counters = std::make_unique<ipc::tally>();
  counters->count(query_ms(0, 400), {at_ms(100), at_ms(200)});
  CHECK(counters->queries == 0.25);
  CHECK(latency_histogram{counters->latencies()}.quantile_ms(1) == 400);
}

TEST_CASE("a query that ends only once the load has stopped is starved, and no completion") {
  const ipc::segment segment = ipc::segment::create("", 1, 0);
  segment.controls().advance(ipc::directive::run);
  ipc::meter meter{segment, 0};
  REQUIRE(meter.await_start());
  meter.count(query_ms(0, 10));
  CHECK_FALSE(meter.query_due());  // until every worker has had its first query
  segment.controls().publish({at_ms(100), at_ms(200)});
  CHECK(meter.query_due());
  segment.controls().stop_round();
  meter.count(query_ms(20, 3000));
  meter.end();
  const ipc::slot slot = segment.slot_of(0);
  const ipc::tally& counters = slot.counters();
  CHECK((counters.queries == 0 && counters.starved == 1 && counters.unfinished == 1));
  CHECK(slot.reached() == ipc::phase::measured);
}

}  // namespace
}  // namespace cotenant::testing
