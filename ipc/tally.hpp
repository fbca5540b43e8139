#pragma once

#include <optional>

#include "ipc/system/clock.hpp"
#include "model/results/histogram.hpp"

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

  void count(const query_times& query, const ipc::window& window);
};

}  // namespace cotenant::ipc
