// The reader of observed windows, on timelines small enough to work out by hand. Times are in µs.

#include "analysis/observation/reader.hpp"

#include <algorithm>
#include <cstdint>
#include <random>

#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {

namespace {

struct hand_made {
  recording recorded{.operations = {.length_ns = 1'000'000}};
  analysis::recording_setup setup;

  /// Each worker is a tenant of its own.
  explicit hand_made(sharing_mode sharing, std::size_t workers = 2) : setup{.sharing = sharing} {
    for (std::size_t worker = 0; worker < workers; ++worker) {
      setup.workers.push_back({.tenant = worker, .units = 10, .queries = {.count = 1}});
      recorded.workers.push_back({.complete_until_ns = INT64_MAX});
    }
  }

  activity& add(int worker, std::int64_t issued, std::int64_t start, std::int64_t end,
                engine on = engine::kernel) {
    return recorded.operations.activities.emplace_back(activity{.worker = worker,
                                                                .engine = on,
                                                                .start_ns = start * 1000,
                                                                .end_ns = end * 1000,
                                                                .queue = 0,
                                                                .issued_ns = issued * 1000,
                                                                .size = 5});
  }

  [[nodiscard]] tenant_observation of(std::size_t tenant) const {
    return analysis::read_recording(recorded, setup).at(tenant);
  }

  /// In µs.
  [[nodiscard]] double delay(std::size_t victim, delay_kind kind, std::size_t by) const {
    const tenant_observation seen = of(victim);
    const auto found = std::ranges::find_if(seen.delays, [&](const observed_delay& each) {
      return each.kind == kind && each.tenant == by;
    });
    return found != seen.delays.end() ? std::round(found->time * 1000) : 0;
  }
};

TEST_CASE("a preempted kernel is not charged for the other's time slice") {
  hand_made window{sharing_mode::processes};
  window.setup.switch_time = std::chrono::microseconds{50};
  window.add(0, 0, 0, 1000);
  window.add(1, 100, 400, 500);
  window.add(1, 110, 500, 600);
  CHECK(window.of(0).busy == Approx(0.7));
  CHECK(window.of(1).busy == Approx(0.2));
  CHECK(window.delay(0, delay_kind::turn, 1) == 200);
  CHECK(window.delay(0, delay_kind::switching, 1) == 100);
  CHECK(window.delay(1, delay_kind::turn, 0) == 250);
  CHECK(window.delay(1, delay_kind::switching, 0) == 50);
  CHECK(window.of(1).width == Approx(0.5));
}

TEST_CASE("a delay goes to the neighbour that had the device, not to one that also waited") {
  hand_made window{sharing_mode::processes, 3};
  window.add(0, 0, 0, 600);
  window.add(1, 0, 650, 660);
  window.add(2, 0, 710, 800);
  CHECK(window.delay(2, delay_kind::turn, 0) == 600);
  CHECK(window.delay(2, delay_kind::turn, 1) == 10);
  CHECK(window.delay(2, delay_kind::switching, 1) == 50);
  CHECK(window.delay(1, delay_kind::turn, 2) == 0);
}

TEST_CASE("who delays whom does not depend on the order of the tenants") {
  const sharing_mode sharing = GENERATE(sharing_mode::processes, sharing_mode::mps);
  std::mt19937 random{GENERATE(range(0U, 20U))};
  hand_made forward{sharing, 3};
  hand_made backward{sharing, 3};
  for (int worker = 0; worker < 3; ++worker) {
    // Times are multiples of 10, so that many edges coincide.
    const auto pause = [&] { return 10 * static_cast<std::int64_t>(random() % 8); };
    for (std::int64_t time = 0; time < 900;) {
      const std::int64_t issued = time + pause() + worker;
      const std::int64_t start = issued - worker + 10 + pause();
      time = start + 10 + pause();
      const engine on = random() % 3 == 0 ? engine::upload : engine::kernel;
      forward.add(worker, issued, start, time, on);
      backward.add(2 - worker, issued, start, time, on);
    }
  }
  std::ranges::reverse(backward.recorded.operations.activities);
  for (std::size_t pair = 0; pair < 9; ++pair) {
    for (const delay_kind kind :
         {delay_kind::turn, delay_kind::switching, delay_kind::copy, delay_kind::units}) {
      CHECK(forward.delay(pair / 3, kind, pair % 3) ==
            Approx(backward.delay(2 - (pair / 3), kind, 2 - (pair % 3))).margin(1));
    }
  }
}

TEST_CASE("a copy waits only behind copies in its own direction") {
  hand_made window{GENERATE(sharing_mode::processes, sharing_mode::mps)};
  const engine others = GENERATE(engine::upload, engine::download);
  window.add(0, 0, 0, 800, others);
  window.add(1, 300, 800, 810, engine::upload);
  CHECK(window.delay(1, delay_kind::copy, 0) == (others == engine::upload ? 500 : 0));
}

TEST_CASE("under MPS, waiting for units is told from running side by side") {
  hand_made window{sharing_mode::mps};
  window.add(0, 0, 0, 900);
  window.add(1, 100, 300, 500);
  window.add(1, 110, 500, 600);  // its own stream held it back
  CHECK(window.delay(1, delay_kind::units, 0) == 200);
  CHECK(window.delay(1, delay_kind::kernel_overlap, 0) == 300);
  CHECK(window.of(0).busy == Approx(0.9));
}

TEST_CASE("threads wait for each other only in a stream that they share") {
  hand_made window{sharing_mode::threads};
  const int stream = GENERATE(0, 1);
  window.add(0, 0, 0, 400);
  window.add(1, 100, 400, 500).stream = stream;
  CHECK(window.delay(1, delay_kind::stream, 0) == (stream == 0 ? 300 : 0));
}

TEST_CASE("streams wait for each other only in a queue that they share") {
  hand_made window{sharing_mode::processes, 1};
  const int queue = GENERATE(0, 1);
  window.add(0, 0, 0, 400);
  activity& second = window.add(0, 100, 400, 500);
  second.stream = 1;
  second.queue = queue;
  CHECK(window.delay(0, delay_kind::queue, 0) == (queue == 0 ? 300 : 0));
}

TEST_CASE("streams are all counted, although only some are listed") {
  hand_made window{sharing_mode::processes, 1};
  for (int stream = 0; stream < 128; ++stream) {
    window.add(0, stream, stream, stream + 1).stream = stream;
  }
  CHECK(window.of(0).stream_count() == 128);
  CHECK(window.of(0).streams.size() == 64);
}

TEST_CASE("figures for one query come from whole queries") {
  hand_made window{sharing_mode::processes, 1};
  for (const std::int64_t began : {-100, 300, 700}) {
    for (const std::int64_t step : {0, 150, 330}) {
      window.add(0, began + step, began + step, began + step + 10);
    }
  }
  window.setup.workers[0].queries = {
      .count = 2.5, .whole = 1, .whole_from_ns = 300'000, .whole_to_ns = 700'000};
  CHECK(window.of(0).kernels / window.of(0).qps == Approx(3));
}

TEST_CASE("a host that goes on issuing work is not waiting, however long that work waits") {
  hand_made window{sharing_mode::processes};
  for (std::int64_t issued = 0; issued < 950; issued += 25) {
    window.add(0, issued, issued + 40, issued + 45);
  }
  window.add(1, 0, 800, 900);
  CHECK(window.of(0).pending > 0.9);
  CHECK(window.of(0).awaited == 0);
  CHECK(window.of(1).awaited == Approx(0.9));
}

TEST_CASE("only the stretch that every observer has kept is read") {
  hand_made window{sharing_mode::mps};
  window.add(0, 0, 0, 250);
  window.add(0, 600, 600, 1000);
  window.recorded.workers[1].complete_until_ns = 500'000;
  CHECK(window.of(0).busy == Approx(0.5));
  CHECK(analysis::start_of(window.recorded, std::chrono::seconds{1}).activities.size() == 1);
  window.recorded.workers[1].complete_until_ns = -1;
  CHECK(window.of(0).problem);
}

}  // namespace

}  // namespace cotenant::testing
