#include "ipc/segment.hpp"

#include <cstring>
#include <thread>

#include <fcntl.h>
#include <sys/stat.h>

#include "ipc/meter.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

instant at_ms(int milliseconds) { return instant{std::chrono::milliseconds{milliseconds}}; }
query_times query_ms(int started, int completed) {
  return {at_ms(started), at_ms(started + 1), at_ms(completed)};
}

TEST_CASE("a worker sees the job, and the launcher its report") {
  const segment created = segment::create("the job", 3, 10);
  const segment attached = segment::attach(created.path());
  CHECK(attached.job_text() == "the job");
  attached.slot_of(2).finish("0123456789");
  attached.slot_of(1).fail("a cause that is too long");
  CHECK(created.slot_of(2).text() == "0123456789");
  CHECK(created.slot_of(2).reached() == phase::done);
  CHECK(created.slot_of(1).failure() == "a cause th");
  CHECK_FALSE(created.slot_of(0).failure());
  CHECK_THROWS_AS(attached.slot_of(0).finish("01234567890"), std::length_error);
  CHECK_THROWS_AS(attached.slot_of(3), std::out_of_range);
}

TEST_CASE("the segment is private, cannot shrink, and is told from other files") {
  const segment created = segment::create("", 1, 10);
  const descriptor file{open(created.path().c_str(), O_RDWR | O_CLOEXEC)};
  struct stat status{};
  REQUIRE(fstat(file.get(), &status) == 0);
  CHECK((status.st_mode & 0777U) == 0600);
  CHECK(ftruncate(file.get(), 1) == -1);
  REQUIRE(pwrite(file.get(), "\x63", 1, 8) == 1);
  CHECK_THROWS_WITH(segment::attach(created.path()), contains("different versions"));
  REQUIRE(pwrite(file.get(), "x", 1, 0) == 1);
  CHECK_THROWS_WITH(segment::attach(created.path()), contains("not a cotenant segment"));
}

TEST_CASE("lengths and phases that a worker wrote are not trusted") {
  const auto state = std::make_unique<slot_state>();
  std::array<char, 4> text{};
  state->text_bytes = 1ULL << 60U;
  state->reached = 200;
  CHECK(slot{*state, text}.text().size() == 4);
  CHECK(slot{*state, text}.reached() == phase::starting);
}

TEST_CASE("the barrier holds workers until it is released, and an abandoned trial stays so") {
  const segment shared = segment::create("", 1, 0);
  const directive verdict = GENERATE(directive::run, directive::abandon);
  bool started = false;
  {
    const std::jthread worker{
        [&] { started = meter{shared.controls(), shared.slot_of(0)}.await_start(); }};
    while (shared.slot_of(0).reached() != phase::ready) {
      std::this_thread::yield();
    }
    shared.controls().advance(verdict);
  }
  CHECK(started == (verdict == directive::run));
  shared.controls().advance(directive::run);
  CHECK(shared.controls().current() == verdict);
}

TEST_CASE("queries across the window's edges count pro rata, and the load goes on after it") {
  const segment shared = segment::create("", 1, 0);
  const slot own = shared.slot_of(0);
  shared.controls().advance(directive::run);
  meter counter{shared.controls(), own};
  REQUIRE(counter.await_start());
  counter.count(query_ms(0, 90));
  CHECK(own.reached() == phase::running);
  shared.controls().publish({at_ms(100), at_ms(200)});
  for (const auto& query : {query_ms(90, 130), query_ms(130, 180), query_ms(180, 280)}) {
    counter.count(query);
  }
  CHECK(own.reached() == phase::running);
  counter.count(query_ms(280, 300));
  CHECK(own.reached() == phase::measured);
  CHECK(counter.keep_running());
  CHECK(own.counters().queries == Approx(0.75 + 1 + 0.2));
  CHECK(latency_histogram{own.counters().latency}.count() == 2);
  CHECK(latency_histogram{own.counters().latency}.quantile_ms(1) == 100);  // it crossed the close
  CHECK(own.counters().submitting == std::chrono::milliseconds{2});
}

TEST_CASE("a query longer than the window counts its share") {
  const auto counters = std::make_unique<tally>();
  counters->count(query_ms(0, 400), {at_ms(100), at_ms(200)});
  CHECK(counters->queries == 0.25);
}

}  // namespace
}  // namespace cotenant::testing
