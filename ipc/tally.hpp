#pragma once

#include <optional>

#include "ipc/system/clock.hpp"
#include "model/results/trial.hpp"
#include "model/support/unit_set.hpp"

namespace cotenant::ipc {

/// The stretch of time in which all workers' queries count.
struct window {
  instant opens;
  instant closes;
  instant warm_up_begins;

  /// A window whose length is not yet known is published with this close.
  static constexpr instant open_end{std::chrono::years{200}};

  [[nodiscard]] bool is_open_ended() const { return closes == open_end; }
  [[nodiscard]] bool holds(instant time) const { return time >= opens && time < closes; }
  /// The window of a tenant that begins so long after the others, and so has no warm-up.
  [[nodiscard]] window delayed_by(nanoseconds delay) const {
    return delay.count() == 0
               ? *this
               : window{.opens = opens + delay, .closes = closes, .warm_up_begins = opens + delay};
  }
  /// How long after the close an arrival may still be started. Without a limit, an overloaded
  /// worker would never finish.
  [[nodiscard]] nanoseconds grace() const;
  /// How much of the span from `begin` to `end` lies inside.
  [[nodiscard]] nanoseconds overlap(instant begin, instant end) const;
};

/// A sleep overshoots by about 60 µs; much more means that the worker was kept off its CPU.
constexpr std::chrono::microseconds tolerated_lateness{200};

struct query_times {
  instant started;
  instant submitted;
  instant completed;
  std::optional<instant> scheduled;  ///< Its arrival, in an open loop.
  std::uint64_t number = 0;          ///< That arrival's number in its queue.
  bool started_late = false;
  bool given_up = false;  ///< Another worker has counted its arrival as unfinished.
};

/// One worker's counters. Only that worker writes them. The launcher glimpses them while it runs,
/// to decide when the window ends, and takes its figures once the worker is done.
struct tally {
  double queries = 0;
  std::uint64_t unfinished = 0;
  std::uint64_t late_starts = 0;
  instant last_caught_up;  ///< Last time that the worker was free with no query due.
  nanoseconds submitting{};
  nanoseconds cpu_time{};  ///< CPU time of the whole process during `cpu_span`.
  nanoseconds cpu_span{};
  service_record service;
  service_record holdup;
  std::uint64_t errors = 0;
  nanoseconds carried_in{};
  std::uint32_t starved = 0;
  instant last_completed;
  instant opened;    ///< The opening of the window that is being counted.
  flow_counts flow;  ///< It goes on across a new opening.
  std::array<latency_recorder, latency_kinds> recorders;

  [[nodiscard]] latency_recorder& latencies(latency_kind kind = latency_kind::whole) {
    return recorders.at(static_cast<std::size_t>(kind));
  }

  /// Starts again from nothing if the window has been opened anew. True if it has.
  bool follow(const ipc::window& window);

  /// Notes an answer, inside the window or not.
  void note_answer(const query_times& query, std::optional<nanoseconds> held_up,
                   const ipc::window& window);

  [[nodiscard]] worker_reading glimpse() const;

  /// Call it for every query, from the start of the warm-up.
  void count(const query_times& query, const ipc::window& window);
  /// Counts a query that ended only after the load was stopped. It counts as unfinished, and its
  /// latency is a lower bound.
  void count_starved(const query_times& query, const ipc::window& window);
  /// Counts the arrivals from `from` to the window's close as unfinished, with the latency that
  /// they have reached at `time`.
  void give_up(instant from, instant time, double per_second, const ipc::window& window);
};

}  // namespace cotenant::ipc
