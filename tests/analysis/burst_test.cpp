// The waiting that one burst shows, against answers that are known.

#include "analysis/watching/burst.hpp"

#include <fstream>

#include "analysis/watching/history.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

using analysis::recorded_process;

constexpr std::int64_t burst_us = 250'000;

activity kernel_at(std::int64_t issued_us, std::int64_t start_us, std::int64_t end_us) {
  return {.start_ns = 1000 * start_us,
          .end_ns = 1000 * end_us,
          .name = 0,
          .issued_ns = 1000 * issued_us};
}

/// Each 10 ms it runs one kernel, and from `waits_us` on it waits for that.
recorded_process periodic(const std::string& name, std::int64_t issued_us, std::int64_t start_us,
                          std::int64_t end_us, std::int64_t waits_us) {
  recorded_process process{.name = name};
  for (std::int64_t at = 0; at < burst_us; at += 10'000) {
    process.operations.push_back(kernel_at(at + issued_us, at + start_us, at + end_us));
    process.waits.push_back(
        {.from_ns = 1000 * (at + waits_us), .to_ns = 1000 * (at + std::max(waits_us, end_us) + 1)});
  }
  return process;
}

analysis::burst_reading reading_of(std::vector<recorded_process> processes, bool under_mps,
                                   std::optional<double> busy = std::nullopt) {
  return analysis::read_burst({.processes = std::move(processes),
                               .under_mps = under_mps,
                               .stopped_ns = 1000 * burst_us,
                               .device_busy = busy});
}

TEST_CASE("a wait for a neighbour's kernel is charged to it, and an idle process has none") {
  const bool under_mps = GENERATE(false, true);
  const auto samples =
      reading_of(
          {periodic("a", 1000, 4000, 5000, 1001), periodic("b", 0, 5, 4000, 1), {.name = "idle"}},
          under_mps)
          .samples;
  CHECK(samples[0].waiting_share.value_or(0) == Approx(0.3).margin(0.01));
  CHECK(samples[0].gpu_share.value_or(0) == Approx(0.1).margin(0.01));
  CHECK(samples[0].launches_per_s.value_or(0) == Approx(100));
  REQUIRE(samples[0].blame.size() == 1);
  CHECK(samples[0].blame[0].neighbour == "b");
  CHECK(samples[0].blame[0].through == (under_mps ? delay_kind::units : delay_kind::turn));
  CHECK(samples[1].waiting_share < 0.01);
  CHECK((samples[2].waiting_share == 0.0 && samples[2].gpu_share == 0.0));
}

TEST_CASE("a delay that the host's own work hides is no waiting") {
  // The host issues a second kernel at 6 ms, and only then waits.
  recorded_process busy_host = periodic("a", 6000, 6005, 6100, 6001);
  for (const activity& each : periodic("", 1000, 4000, 5000, 0).operations) {
    busy_host.operations.push_back(each);
  }
  CHECK(reading_of({busy_host, periodic("b", 0, 5, 4000, 1)}, true).samples[0].waiting_share <
        0.01);
}

TEST_CASE("a program that never makes a waiting call still waits") {
  recorded_process polling = periodic("a", 1000, 4000, 5000, 0);
  polling.waits.clear();
  CHECK(reading_of({polling, periodic("b", 0, 5, 4000, 1)}, true)
            .samples[0]
            .waiting_share.value_or(0) == Approx(0.3).margin(0.01));
}

TEST_CASE("a program with a long queue loses what its neighbour takes") {
  recorded_process queued{.name = "a"};
  for (std::int64_t at = 0; at < burst_us; at += 10'000) {
    for (std::int64_t start = at + 4000; start < at + 10'000; start += 100) {
      queued.operations.push_back(kernel_at(start - 40'000, start, start + 100));
    }
  }
  CHECK(reading_of({queued, periodic("b", 0, 0, 4000, 1)}, true)
            .samples[0]
            .waiting_share.value_or(0) == Approx(0.4).margin(0.03));
}

TEST_CASE("kernels that vary by themselves are not blamed on a neighbour that runs between them") {
  recorded_process varying = periodic("a", 5000, 5005, 6000, 5001);
  for (std::size_t index = 0; index < varying.operations.size(); index += 2) {
    varying.operations[index].end_ns += 3'000'000;
  }
  CHECK(reading_of({varying, periodic("b", 0, 5, 4000, 1)}, true).samples[0].waiting_share == 0.0);
}

TEST_CASE("false times at a burst's edges are dropped, and work that it lacks is noticed") {
  recorded_process cut = periodic("a", 0, 5, 1000, 1);
  cut.operations.push_back(kernel_at(-500'000, -500'000, 100'000));
  cut.operations.push_back(kernel_at(155'000, 155'000, 300'000));
  cut.operations.back().variant = activity_variant::in_graph;
  CHECK(reading_of({cut}, false).samples[0].gpu_share.value_or(0) == Approx(0.1).margin(0.01));
  CHECK_FALSE(reading_of({cut}, false, 0.15).has_unseen_work);
  CHECK(reading_of({cut}, false, 0.95).has_unseen_work);
}

TEST_CASE("a wait for nothing that was recorded shows unseen work, without any counter") {
  CHECK(reading_of({periodic("a", 0, 9000, 9100, 1)}, false).has_unseen_work);
  const recorded_process in_long_kernel{.name = "a",
                                        .waits = {{.from_ns = 1000, .to_ns = 240'000'000}}};
  CHECK(reading_of({in_long_kernel}, false).has_unseen_work);
}

TEST_CASE("a kernel that outlasts the burst still counts") {
  const recorded_process hog{.name = "b", .operations = {kernel_at(10, 10, 400'000)}};
  const recorded_process victim{
      .name = "a", .operations = {kernel_at(0, 0, 5), kernel_at(20, 400'000, 400'100)}};
  const auto reading = reading_of({victim, hog}, true);
  CHECK_FALSE(reading.has_unseen_work);
  CHECK(reading.samples[0].waiting_share > 0.95);
  CHECK(reading.samples[1].gpu_share > 0.95);
}

TEST_CASE("on an H200 the waiting is within a fifth of what was lost") {
  const std::string name = GENERATE("sliced-pair", "sliced-three", "mps-pair", "mps-paced");
  analysis::burst recorded{.under_mps = name.starts_with("mps"), .stopped_ns = 169'000'000};
  std::vector<double> losses;
  std::ifstream file{source_file("tests/data/bursts/" + name + ".txt")};
  for (std::string kind; file >> kind;) {
    if (kind == "process") {
      file >> recorded.processes.emplace_back().name >> losses.emplace_back();
    } else if (kind == "wait") {
      host_wait& wait = recorded.processes.back().waits.emplace_back();
      file >> wait.from_ns >> wait.to_ns;
    } else {
      activity& each = recorded.processes.back().operations.emplace_back();
      file >> each.issued_ns >> each.start_ns >> each.end_ns >> each.name >> each.size;
      each.engine = enum_named<engine>(kind).value_or(engine::kernel);
      each.variant = kind == "graph" ? activity_variant::in_graph : each.variant;
      each.variant = kind == "fill" ? activity_variant::within_device : each.variant;
    }
  }
  const auto [samples, has_unseen_work] = analysis::read_burst(recorded);
  CHECK_FALSE(has_unseen_work);
  REQUIRE(losses.size() >= 2);
  for (std::size_t index = 0; index < losses.size(); ++index) {
    CAPTURE(name, index);
    CHECK(std::abs((samples[index].waiting_share.value_or(0) / losses[index]) - 1) < 0.2);
  }
  CHECK(analysis::main_cause_of(samples[0]).value_or(waiting_cause{}).neighbour ==
        recorded.processes[1].name);
}

}  // namespace
}  // namespace cotenant::testing
