#pragma once

#include <optional>

#include "ipc/system/clock.hpp"
#include "model/results/trial.hpp"

namespace cotenant::ipc {

/// The stretch of time in which all workers' queries count.
struct window {
  instant opens;
  instant closes;
  instant warm_up_begins;

  /// How much of the span from `begin` to `end` lies inside.
  [[nodiscard]] nanoseconds overlap(instant begin, instant end) const;
};

struct query_times {
  instant started;
  instant submitted;
  instant completed;
  std::optional<instant> scheduled;  ///< Its arrival, in an open loop.
  bool started_late = false;
  bool given_up = false;  ///< Another worker has counted its arrival as unfinished.
};

/// One worker's counters. Only that worker writes them, and they are read after it is done.
struct tally {
  double queries = 0;
  std::uint64_t unfinished = 0;
  std::uint64_t late_starts = 0;
  instant last_caught_up;  ///< Last time that the worker was free with no query due.
  nanoseconds submitting{};
  nanoseconds cpu_time{};  ///< CPU time of the whole process during `cpu_span`.
  nanoseconds cpu_span{};
  latency_recorder latency;

  service_record service;
  nanoseconds carried_in{};
  std::uint32_t starved = 0;

  void count(const query_times& query, const ipc::window& window);
  /// For a query that ended only after the load had been stopped. It is no completion, and its
  /// latency is a lower bound.
  void count_starved(const query_times& query, const ipc::window& window);
  /// Counts the arrivals from `from` to the window's close as unfinished, with the latency that
  /// they have reached at `time`.
  void give_up(instant from, instant time, double per_second, const ipc::window& window);
};

}  // namespace cotenant::ipc
