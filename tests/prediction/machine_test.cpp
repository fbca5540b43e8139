// The simulator's mechanisms, on cases whose answers follow by hand.

#include "analysis/simulation/machine.hpp"

#include "analysis/profiles/kernel_scaling.hpp"
#include "analysis/profiles/recipes.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

namespace sim = analysis::simulation;

constexpr double millisecond = 1e6;
constexpr sim::card ten_sms{
    .sms = 10, .slice_ns = 2 * millisecond, .switch_ns = 0.1 * millisecond, .duplex_speed = 0.5};

/// One kernel whose blocks each take a whole SM for `block_ms`, launched after `host_ms`.
sim::recipe one_kernel(std::int64_t blocks, double block_ms, double host_ms = 0) {
  return {.steps = {{.recorded = {.engine = engine::kernel},
                     .host_ns = host_ms * millisecond,
                     .run_ns = block_ms * millisecond,
                     .blocks = blocks}}};
}

sim::recipe one_copy(engine direction, double time_ms) {
  return {.steps = {{.recorded = {.engine = direction}, .run_ns = time_ms * millisecond}}};
}

/// When each worker's one query ends, in ms, if all begin at once.
std::vector<double> ends_of(const std::vector<sim::recipe>& queries,
                            const std::vector<sim::worker_setup>& workers, double cpus = 100) {
  sim::machine machine{ten_sms, cpus, workers};
  std::vector<double> ends(queries.size());
  for (std::size_t worker = 0; worker < queries.size(); ++worker) {
    machine.lane(worker, 0).run(queries[worker], {}, [&, worker] {
      ends[worker] = std::round(machine.events().now_ns() / 1e4) / 100;
    });
  }
  while (machine.events().step()) {
  }
  return ends;
}

sim::worker_setup mps_client(sim::sm_user sms = {}) {
  return {.shares_context = true, .sms = std::move(sms)};
}

using times = std::vector<double>;

TEST_CASE("processes take turns, however few SMs they use") {
  // 2 ms of the first, a switch, 1 ms of the second, a shorter switch, and the first's last 3 ms.
  CHECK(ends_of({one_kernel(1, 5), one_kernel(1, 1)}, {{}, {}}) == times{6.19, 3.1});
  CHECK(ends_of({one_kernel(1, 5), one_kernel(1, 1)}, {{}, {.device = 1}}) == times{5, 1});
}

TEST_CASE("under MPS kernels run side by side where they fit, and otherwise in order") {
  CHECK(ends_of({one_kernel(5, 5), one_kernel(5, 1)}, {mps_client(), mps_client()}) == times{5, 1});
  // The second waits until the first has placed its last wave, which leaves room.
  CHECK(ends_of({one_kernel(25, 2), one_kernel(5, 1, 1)}, {mps_client(), mps_client()}) ==
        times{6, 5});
}

TEST_CASE("a priority lets a kernel pass waiting blocks, but not running ones") {
  CHECK(ends_of({one_kernel(25, 2), one_kernel(5, 1, 1)},
                {mps_client({.low_priority = true}), mps_client()})
            .back() == 3);
}

TEST_CASE("a share and a mask each keep SMs free for the neighbour") {
  const std::vector queries{one_kernel(25, 2), one_kernel(5, 1, 1)};
  CHECK(ends_of(queries, {mps_client({.most = 5}), mps_client()}) == times{10, 2});
  CHECK(ends_of(queries, {mps_client({.mask = {0, 1, 2, 3, 4}}), mps_client()}) == times{10, 2});
}

TEST_CASE("SMs of one's own do not protect the memory's bandwidth") {
  sim::recipe streaming = one_kernel(5, 10);
  streaming.steps.front().bandwidth = 0.2;
  const double end_ms =
      ends_of({streaming, one_kernel(5, 1, 1)},
              {mps_client({.mask = {0, 1, 2, 3, 4}}), mps_client({.mask = {5, 6, 7, 8, 9}})})
          .back();
  CHECK(end_ms > 2.5);
}

TEST_CASE("SMs of one's own do not protect the clock") {
  const auto second_ends = [](double power_of_a_block) {
    std::vector queries{one_kernel(5, 40), one_kernel(5, 10, 20)};
    queries.front().steps.front().power = power_of_a_block;
    return ends_of(queries, {mps_client({.mask = {0, 1, 2, 3, 4}, .blocks = {.sms = 5}}),
                             mps_client({.mask = {5, 6, 7, 8, 9}, .blocks = {.sms = 5}})})
        .back();
  };
  CHECK(second_ends(0.1) == 30);
  // After 20 ms at twice the limit, the mean power is 1.6 times the limit.
  CHECK(second_ends(0.208) == 34.8);
}

TEST_CASE("a program whose own power lowers the clock is faster after a rest, unless it streams") {
  sim::worker_setup heavy{.sms = {.blocks = {.sms = 10, .clock_slowdown = 1.25}}};
  sim::recipe query = one_kernel(10, 10);
  CHECK(ends_of({query}, {heavy}) == times{8});
  query.steps.front().bandwidth = 0.08;
  CHECK(ends_of({query}, {heavy}) == times{10});
  // On half of a GPU, the same traffic is 4/9 bound by the memory.
  heavy.sms.blocks.share_of_sms = 0.5;
  CHECK(ends_of({query}, {heavy}).front() == Approx(8.89).margin(0.011));
}

TEST_CASE("a cluster waits for room that lies together") {
  const auto ends_beside = [](std::int64_t held, const sim::sm_user& neighbour, int cluster) {
    sim::recipe query = one_kernel(4, 0.1, 0.1);
    query.steps.front().recorded.cluster = cluster;
    return ends_of({one_kernel(held, 2), query}, {mps_client(neighbour), mps_client()}).back();
  };
  // Single blocks take turns on three free SMs.
  CHECK(ends_beside(7, {}, 1) == 0.3);
  CHECK(ends_beside(7, {}, 4) == 2.1);
  // Four free SMs are enough only if the neighbour has not scattered them.
  CHECK(ends_beside(6, {}, 4) == 2.1);
  CHECK(ends_beside(6, {.most = 6}, 4) == 0.2);
  CHECK(ends_beside(6, {.low_priority = true}, 4) == 0.2);
}

TEST_CASE("blocks that are spread thinly keep large blocks off their SMs, but not small ones") {
  const auto ends_beside = [](std::int64_t blocks, int per_sm) {
    std::vector queries{one_kernel(10, 5), one_kernel(blocks, 1, 1)};
    queries.front().steps.front().blocks_per_sm = 4;
    queries.back().steps.front().blocks_per_sm = per_sm;
    return ends_of(queries, {mps_client(), mps_client()}).back();
  };
  // A quarter of each SM is taken, which leaves room for three quarters, one half and no whole.
  CHECK(ends_beside(30, 4) == 2);
  CHECK(ends_beside(15, 2) == 3);
  CHECK(ends_beside(1, 1) > 5.9);
}

TEST_CASE("short blocks take all room as it opens, and hold up later kernels until they are done") {
  sim::recipe flood = one_kernel(20'000, 1, 0.01);
  flood.steps.front().blocks_per_sm = 2;
  flood.steps.front().waves = 1000;
  const sim::worker_setup client = mps_client({.blocks = {.sms = 10}});
  // They have half of the SMs for 1 ms, in which they do half of their work.
  const times ends =
      ends_of({one_kernel(5, 1.01), flood, one_kernel(1, 1, 0.5)}, {client, client, client});
  CHECK(ends[1] == Approx(1.51).margin(0.011));
  CHECK(ends[2] == Approx(2.51).margin(0.011));
}

TEST_CASE("short blocks that need whole SMs start late once for each wave, not for each round") {
  sim::recipe flood = one_kernel(10'000, 1, 0.01);
  flood.steps.front().waves = 1000;
  const sim::worker_setup client = mps_client({.blocks = {.sms = 10}});
  // On half of the SMs they take 2 ms, and 1 us more for every 12.
  CHECK(ends_of({one_kernel(5, 10), flood}, {client, client}).back() == Approx(2.18).margin(0.011));
}

TEST_CASE("a step starts when it has been called and the one before it has ended") {
  const auto ends_at = [](double kernel_ms, double cpus) {
    sim::recipe query;
    for (std::size_t number = 0; number < 3; ++number) {
      query.steps.push_back(one_kernel(1, kernel_ms, 1).steps.front());
      if (number > 0) {
        query.steps[number].dependencies = 1;
        query.steps[number - 1].followers = {number};
      }
    }
    return ends_of({query}, {{}}, cpus).front();
  };
  CHECK(ends_at(0.5, 1) == 3.5);
  CHECK(ends_at(1.5, 1) == 5.5);
  // With half a CPU, the calls come after 2, 4 and 6 ms.
  CHECK(ends_at(1.5, 0.5) == 7.5);
}

TEST_CASE("a cluster that is larger than a worker's SMs still runs") {
  sim::recipe query = one_kernel(8, 1);
  query.steps.front().recorded.cluster = 8;
  CHECK(ends_of({query}, {mps_client({.mask = {0, 1}})}) == times{4});
  CHECK(ends_of({query}, {mps_client({.most = 4})}) == times{2});
}

TEST_CASE("a long block meets the recent load on the memory, and a short one the present load") {
  sim::memory_model memory{2};
  memory.add(0, {.traffic = 0.8}, 1, 100 * millisecond);
  CHECK(memory.load_during(1, 100 * millisecond, 0.1 * millisecond).traffic == 0.8);
  CHECK(memory.load_during(1, 100 * millisecond, 2 * millisecond).traffic == Approx(0.08));
  CHECK(memory.load_during(1, 200 * millisecond, 2 * millisecond).traffic ==
        Approx(0.8).margin(0.01));
  CHECK(memory.load_during(0, 200 * millisecond, 2 * millisecond).traffic == 0);
}

TEST_CASE("two kernels that stream share the memory's bandwidth, and lose no more than that") {
  CHECK(sim::memory_slowdown(3, 0.66, {.traffic = 0.66, .pressure = 0.9}, true) == Approx(1.5));
  CHECK(sim::memory_slowdown(3, 0.5, {.traffic = 0.2, .pressure = 0.2}, true) == 1);
  CHECK(sim::memory_slowdown(1, 0, {.traffic = 0.5, .pressure = 0.65}, false) == Approx(1.65));
  CHECK(sim::memory_slowdown(1, 0, {.traffic = 0.2, .pressure = 0.325}, false) == Approx(1.26));
}

/// Alone it has one block on each SM, which leaves half of the room.
sim::recipe half_full(double crowding, double host_ms) {
  sim::recipe made = one_kernel(10, 0.01, host_ms);
  made.steps.front().blocks_per_sm = 2;
  made.steps.front().crowding = crowding;
  return made;
}

TEST_CASE("blocks that keep their SM busy slow each other, and those that only wait do not") {
  const sim::worker_setup client = mps_client({.blocks = {.sms = 10}});
  const auto last_end = [&](const sim::recipe& first, const sim::recipe& second) {
    return ends_of({first, second}, {client, client}).back();
  };
  // A neighbour holds half of the SMs, so the blocks go two to an SM.
  CHECK(last_end(one_kernel(5, 1), half_full(1, 0.1)) == 0.12);
  CHECK(last_end(one_kernel(5, 1), half_full(0, 0.1)) == 0.11);
  // There is room beside the first kernel's blocks, but they keep every SM busy.
  CHECK(last_end(half_full(1, 0), half_full(0, 0.001)) == 0.02);
  CHECK(last_end(half_full(0, 0), half_full(0, 0.001)) == 0.01);
}

TEST_CASE("copies queue in each direction, share the link, and ignore time slices") {
  CHECK(ends_of({one_copy(engine::upload, 3), one_copy(engine::upload, 1)}, {{}, {}}) ==
        times{3, 4});
  CHECK(ends_of({one_copy(engine::upload, 3), one_copy(engine::download, 1)}, {{}, {}}) ==
        times{4, 2});
  CHECK(ends_of({one_kernel(10, 5), one_copy(engine::upload, 1)}, {{}, {}}) == times{5, 1});
}

TEST_CASE("threads share the CPUs equally") {
  const sim::recipe brief{.closing_host_ns = millisecond};
  const sim::recipe lengthy{.closing_host_ns = 4 * millisecond};
  CHECK(ends_of({brief, brief, lengthy}, {{}, {}, {}}, 2) == times{1.5, 1.5, 4.5});
}

activity recorded_kernel(int stream, std::int64_t issued_us, std::int64_t start_us,
                         std::int64_t end_us) {
  return {.stream = stream,
          .engine = engine::kernel,
          .start_ns = 1000 * start_us,
          .end_ns = 1000 * end_us,
          .issued_ns = 1000 * issued_us,
          .size = 5,
          .block = {.threads = 1024}};
}

TEST_CASE("a recipe keeps what its query's operations waited for") {
  // Two streams run side by side. The first goes on after an event of the second, and the host
  // waits for that, thinks for 1 ms and launches once more.
  const recorded_query query{
      .length_ns = 6'000'000,
      .operations = {recorded_kernel(1, 0, 5, 1000), recorded_kernel(2, 10, 15, 2000),
                     recorded_kernel(1, 20, 2001, 3000), recorded_kernel(1, 4000, 4005, 5000)},
      .waits = {{.from_ns = 30'000, .to_ns = 3'005'000},
                {.from_ns = 4'010'000, .to_ns = 5'005'000}}};
  const sim::recipe made = analysis::recipe_of(query, 10, {1024, 65536, 65536});
  CHECK(ends_of({made}, {{}}).front() == Approx(6).margin(0.02));
  // On half of the SMs the two streams take turns, and all that follows them is 1 ms later.
  CHECK(ends_of({made}, {mps_client({.most = 5})}).front() == Approx(7).margin(0.03));
}

TEST_CASE("a host that goes on soon after the device has waited for it, even if unseen") {
  const auto end_on_half = [](std::int64_t next_call_us) {
    recorded_query query{
        .length_ns = 1000 * (next_call_us + 1000),
        .operations = {recorded_kernel(1, 0, 5, 4000),
                       recorded_kernel(1, next_call_us, next_call_us + 5, next_call_us + 10)}};
    query.operations[0].size = 10;
    const sim::recipe made = analysis::recipe_of(query, 10, {1024, 65536, 65536});
    return ends_of({made}, {mps_client({.most = 5})}).front();
  };
  // The first kernel now takes 8 ms, and the host's 2 ms follow it.
  CHECK(end_on_half(5000) == Approx(10).margin(0.03));
  // This host went on long after the kernel, so it had work of its own, which hides the delay.
  CHECK(end_on_half(9000) == Approx(10).margin(0.03));
}

TEST_CASE("a host's short pause is no wait, though a kernel happens to end in it") {
  const recorded_query query{
      .length_ns = 5'000'000,
      .operations = {recorded_kernel(1, 0, 5, 200), recorded_kernel(1, 210, 215, 220)}};
  CHECK_FALSE(analysis::recipe_of(query, 10, {1024, 65536, 65536}).steps.front().awaited);
}

TEST_CASE("a kernel takes its recorded time, however many blocks it is said to have") {
  const std::int64_t time_us = GENERATE(0, 1000);
  activity kernel = recorded_kernel(1, 0, 0, time_us);
  kernel.size = GENERATE(Catch::Generators::as<std::int64_t>{}, 1, 25, 100'000, INT64_MAX);
  const sim::recipe made = analysis::recipe_of({.operations = {kernel}}, 10, {2048, 65536, 65536});
  CHECK(ends_of({made}, {{.sms = {.blocks = {.sms = 10}}}}).front() == (time_us > 0 ? 1 : 0));
}

TEST_CASE("a kernel does not pass one that waits in its hardware queue") {
  const auto end_with_queue = [](int queue) {
    recorded_query query{
        .length_ns = 4'000'000,
        .operations = {recorded_kernel(1, 0, 5, 1000), recorded_kernel(1, 10, 1001, 2000),
                       recorded_kernel(2, 20, 1030, 4000)}};
    query.operations[0].queue = query.operations[1].queue = 0;
    query.operations[2].queue = queue;
    sim::recipe made = analysis::recipe_of(query, 10, {1024, 65536, 65536});
    made.closing_host_ns = 0;
    return ends_of({made}, {{}}).front();
  };
  CHECK(end_with_queue(0) == Approx(4).margin(0.05));
  CHECK(end_with_queue(1) < 3.6);
}

TEST_CASE("a kernel's times on many and on few SMs tell what it waits for") {
  const auto scaled = [](std::int64_t blocks, std::int64_t few_us) {
    const auto run = [&](int sms, std::int64_t time_us) {
      activity kernel = recorded_kernel(1, 0, 0, time_us);
      kernel.size = blocks;
      return analysis::profiled_run{.given = {.sms = sms}, .queries = {{.operations = {kernel}}}};
    };
    const analysis::profiled_run many = run(10, 100);
    std::vector recipes{analysis::recipe_of(many.queries.front(), 10, {2048, 65536, 65536})};
    analysis::add_scaling(recipes, many, run(5, few_us));
    return recipes.front().steps.front();
  };
  CHECK(scaled(40, 100).least_time == Approx(0.5).margin(0.03));
  CHECK(scaled(40, 200).least_time == 1);
  CHECK(scaled(10, 100).crowding == 0);
  CHECK(scaled(10, 200).crowding == Approx(0.9));
}

}  // namespace
}  // namespace cotenant::testing
