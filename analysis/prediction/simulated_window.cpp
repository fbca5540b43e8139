#include "analysis/prediction/simulated_window.hpp"

#include <algorithm>
#include <map>

#include "analysis/lists.hpp"

namespace cotenant::analysis {
namespace {

/// Puts a recording on a clock that starts as the window opens, and drops what lies outside.
void trim(recording& record, const window_plan& window) {
  const std::int64_t opens_ns = window.warmup.count();
  record.operations.exact = true;
  record.operations.length_ns = window.recorded.count();
  for (activity& each : record.operations.activities) {
    each.issued_ns -= opens_ns;
    each.start_ns -= opens_ns;
    each.end_ns -= opens_ns;
  }
  std::erase_if(record.operations.activities,
                [&](const activity& each) { return each.issued_ns >= window.recorded.count(); });
  for (host_wait& each : record.waits) {
    each.from_ns -= opens_ns;
    each.to_ns -= opens_ns;
  }
}

ipc::window times_of(const window_plan& window) {
  return {.opens = ipc::instant{window.warmup},
          .closes = ipc::instant{window.warmup + window.length}};
}

/// The arrivals of a worker's queue.
double arrivals_in(const ipc::window& window, const worker_plan& worker) {
  std::atomic<std::uint64_t> tickets;
  ipc::arrivals schedule{worker.contract_of_arrivals(), tickets};
  schedule.start(window);
  double count = 0;
  for (ipc::instant due = schedule.next(); due < window.closes; due = schedule.next()) {
    static_cast<void>(schedule.take(due));
    count += due >= window.opens ? 1 : 0;
  }
  return count;
}

}  // namespace

void take_luck_out_of_rates(mix_plan& mix, const window_plan& window) {
  // A stretch moves arrivals across the window's ends, so it takes a few rounds.
  constexpr int rounds = 4;
  constexpr double fewest = 30;
  constexpr double so_many_that_luck_is_small = 1e5;
  for (worker_plan& each : mix.workers) {
    const ipc::contract& contract = each.contract;
    const ipc::window times = times_of(window).delayed_by(contract.start_delay());
    const double promised = contract.rate.value_or(0) * to_seconds(times.closes - times.opens) /
                            (contract.dispatch == dispatch_mode::shared ? 1 : contract.procs);
    if (contract.trace || promised < fewest || promised > so_many_that_luck_is_small) {
      continue;
    }
    for (int round = 0; round < rounds; ++round) {
      each.rate_factor *= promised / std::max(arrivals_in(times, each), 1.0);
    }
  }
}

simulated_window simulate(const mix_plan& mix, const window_plan& window) {
  const ipc::window times = times_of(window);
  simulation::machine machine{mix.card, mix.cpus, mapped(mix.workers, &worker_plan::setup)};
  std::map<std::size_t, std::atomic<std::uint64_t>> tickets;
  std::deque<simulated_worker> workers;
  for (const worker_plan& each : mix.workers) {
    workers.emplace_back(machine, workers.size(), each, times, tickets[each.tenant]);
  }

  simulation::event_queue& events = machine.events();
  const auto run_until = [&](nanoseconds time) {
    bool is_reached = false;
    events.after(static_cast<double>(time.count()) - events.now_ns(), [&] { is_reached = true; });
    for (std::uint32_t count = 1; !is_reached && events.step(); ++count) {
      if (count % (1U << 20U) == 0 && mix.keep_going) {
        mix.keep_going();
      }
    }
  };
  simulated_window outcome{.length = window.length};
  run_until(window.warmup);
  // Operations are recorded as they end, which may be after the stretch.
  machine.record_in(window.recorded.count() > 0 ? &outcome.recording : nullptr);
  run_until(window.warmup + std::min(2 * window.recorded, window.length));
  machine.record_in(nullptr);
  nanoseconds time = window.warmup + window.length;
  run_until(time);
  const nanoseconds limit = time + times.grace() + window.length;
  while (time < limit && !std::ranges::all_of(workers, &simulated_worker::has_counted_all)) {
    run_until(time += std::max<nanoseconds>(window.length / 256, nanoseconds{1000}));
  }

  for (simulated_worker& each : workers) {
    outcome.workers.push_back(
        {each.finish(), each.service_ns(), each.queries_within(window.recorded), each.served()});
  }
  trim(outcome.recording, window);
  outcome.recording.workers.resize(workers.size(), {.complete_until_ns = INT64_MAX});
  outcome.events = events.event_count();
  return outcome;
}

}  // namespace cotenant::analysis
