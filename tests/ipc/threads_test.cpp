// The launcher and its workers as threads on one mapping of the segment, where ThreadSanitizer sees
// both sides. Nothing but the segment orders them, and their queries have made-up times.

#include <numeric>
#include <thread>

#include "ipc/group/group.hpp"
#include "ipc/meter.hpp"
#include "ipc/rounds.hpp"
#include "model/support/json.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

using namespace std::chrono_literals;

constexpr int worker_count = 3;

/// Runs `work(rank)` on a thread for each worker. If a check ends the test, it abandons the trial.
class worker_threads {
 public:
  worker_threads(const ipc::segment& segment, const std::function<void(int)>& work)
      : segment_(&segment) {
    for (int rank = 0; rank < worker_count; ++rank) {
      threads_.emplace_back(work, rank);
    }
  }
  worker_threads(const worker_threads&) = delete;
  worker_threads& operator=(const worker_threads&) = delete;
  ~worker_threads() { segment_->controls().advance(ipc::directive::abandon); }

  void join() { threads_.clear(); }

 private:
  const ipc::segment* segment_;
  std::vector<std::jthread> threads_;
};

void await(const std::function<bool()>& condition) {
  while (!condition()) {
    std::this_thread::sleep_for(50us);
  }
}

std::size_t index_of(int rank) { return static_cast<std::size_t>(rank); }

std::string job_for(const ipc::contract& contract) {
  json job{{"contracts", json::array({contract})}};
  for (int rank = 0; rank < worker_count; ++rank) {
    job["workers"].push_back({{"tenant", 0}, {"rank", rank}});
  }
  return dump_json(job);
}

/// Runs a query of 10 ms every 10 ms, from the opening of the window until one begins after it.
void serve_round(const ipc::segment& segment, const ipc::contract& contract) {
  ipc::meter meter{segment, index_of(contract.rank), contract};
  if (!meter.await_start()) {
    return;
  }
  meter.count({});
  if (!meter.await_query()) {
    return;
  }
  const ipc::window window = segment.controls().published_window().value_or(ipc::window{});
  for (ipc::instant time = window.opens; time <= window.closes; time += 10ms) {
    meter.count({.started = time, .submitted = time, .completed = time + 10ms});
  }
  await([&] { return !meter.keep_running(); });
  meter.end();
  segment.slot_of(index_of(contract.rank))
      .finish(std::to_string(contract.seed + index_of(contract.rank)));
}

TEST_CASE("each round gives the launcher the counts and reports of the workers that served it") {
  const ipc::contract first{.procs = worker_count, .seed = 100};
  const ipc::segment segment = ipc::segment::create(job_for(first), worker_count, 10);
  ipc::control& controls = segment.controls();
  worker_threads workers{segment, [&](int rank) {
                           for (std::optional contract{ipc::contract_of(
                                    parse_json(segment.job_text()), index_of(rank))};
                                contract;
                                contract = ipc::await_next_round(segment, index_of(rank))) {
                             serve_round(segment, *contract);
                           }
                         }};
  for (std::uint32_t round = 0; round < 9; ++round) {
    const int procs = worker_count - static_cast<int>(round % worker_count);
    const std::uint64_t seed = 100 * (std::uint64_t{round} + 1);
    const auto await_phase = [&](ipc::phase phase) {
      for (int rank = 0; rank < worker_count; ++rank) {
        const ipc::slot slot = segment.slot_of(index_of(rank));
        await([&] {
          return slot.state().round == round && (rank >= procs || slot.reached() == phase);
        });
      }
    };
    if (round == 0) {
      await_phase(ipc::phase::ready);
      controls.advance(ipc::directive::run);
    } else {
      segment.replace_job_text(job_for({.procs = procs, .seed = seed}));
      controls.begin_round();
    }
    await_phase(ipc::phase::running);
    const ipc::instant opens{1ms * round};
    controls.publish({.opens = opens, .closes = opens + (10ms * (round + 1))});
    await_phase(ipc::phase::measured);
    controls.stop_round();
    await_phase(ipc::phase::done);
    for (int rank = 0; rank < procs; ++rank) {
      const ipc::slot slot = segment.slot_of(index_of(rank));
      CHECK(slot.counters().queries == round + 1);
      CHECK(slot.state().starts.earliest.front() == opens);
      CHECK(slot.text() == std::to_string(seed + index_of(rank)));
    }
  }
  controls.advance(ipc::directive::finish);
  workers.join();
}

TEST_CASE("workers that take from a shared queue at once get each arrival exactly once") {
  constexpr std::size_t each = 2000;
  const ipc::segment segment = ipc::segment::create("", worker_count, 0);
  const auto take = [](int rank, std::atomic<std::uint64_t>& tickets,
                       std::span<ipc::instant> times) {
    ipc::arrivals queue{
        {.procs = worker_count, .rate = 100, .dispatch = dispatch_mode::shared, .rank = rank},
        tickets};
    queue.start({});
    for (ipc::instant& time : times) {
      time = queue.take({}).scheduled.value_or(ipc::instant{});
      std::this_thread::yield();
    }
  };
  std::vector<ipc::instant> taken(each * worker_count);
  worker_threads{segment,
                 [&](int rank) {
                   take(rank, segment.tickets_of(index_of(rank), rank),
                        std::span{taken}.subspan(each * index_of(rank), each));
                 }}
      .join();
  std::ranges::sort(taken);

  std::vector<ipc::instant> schedule(taken.size());
  std::atomic<std::uint64_t> tickets = 0;
  take(0, tickets, schedule);
  CHECK(taken == schedule);
}

TEST_CASE("a group's ranks see each other's offers, and each other's part of every query") {
  constexpr int queries = 200;
  const ipc::segment segment = ipc::segment::create("", worker_count, 0);
  std::array<std::vector<int>, worker_count> offers;
  int input = 0;
  std::array<int, worker_count> parts{};
  int total = 0;
  worker_threads{segment,
                 [&](int rank) {
                   const ipc::group group{
                       segment, index_of(rank), {.procs = worker_count, .rank = rank}};
                   offers.at(index_of(rank)) = group.join(10 + rank);
                   if (group.leads()) {
                     for (input = 1; input <= queries; ++input) {
                       group.begin_query();
                       await([&] { return group.others_have_finished(); });
                       total += std::reduce(parts.begin(), parts.end());
                       group.finish_query();
                     }
                   }
                   while (!group.leads() && !group.round_has_ended()) {
                     if (group.query_is_due(0)) {
                       parts.at(index_of(rank)) = input * rank;
                       group.finish_query();
                     }
                     group.pause();
                   }
                   group.end_round();
                   group.leave();
                 }}
      .join();
  for (const std::vector<int>& seen : offers) {
    CHECK(seen == std::vector{10, 11, 12});
  }
  CHECK(total == (1 + 2) * queries * (queries + 1) / 2);
}

TEST_CASE("a rank that fails leaves its cause, and abandoning the trial frees those that wait") {
  const ipc::segment segment = ipc::segment::create("", worker_count, 20);
  std::array<bool, worker_count> freed{};
  worker_threads workers{
      segment, [&](int rank) {
        if (rank == 1) {
          segment.slot_of(1).fail("out of memory");
          return;
        }
        try {
          static_cast<void>(
              ipc::group{segment, index_of(rank), {.procs = worker_count, .rank = rank}}.join(
                  rank));
        } catch (const ipc::trial_abandoned&) {
          freed.at(index_of(rank)) = true;
        }
      }};
  await([&] { return segment.slot_of(1).failure().has_value(); });
  CHECK(segment.slot_of(1).failure() == "out of memory");
  segment.controls().advance(ipc::directive::abandon);
  workers.join();
  CHECK(freed == std::array{true, false, true});
}

}  // namespace
}  // namespace cotenant::testing
