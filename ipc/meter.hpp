#pragma once

#include <cstddef>
#include <optional>

#include "ipc/arrivals.hpp"
#include "ipc/segment.hpp"

namespace cotenant::ipc {

/// A worker's side of the barrier, of one window and of the pacing. It neither allocates nor locks.
///
/// After its first queries a worker waits until the window is published, which happens once all
/// have run theirs. So no worker can starve another before the measurement has begun.
class meter {
 public:
  meter(const ipc::segment& segment, std::size_t worker, const ipc::contract& contract = {});

  /// Waits at the barrier. False if the trial was abandoned.
  [[nodiscard]] bool await_start();

  /// Whether the next query may start. Call it only when the worker is free for one.
  [[nodiscard]] bool query_due() { return !paced() || arrival_due(); }
  /// Whether queries may have to wait until they are due.
  [[nodiscard]] bool paced() const { return schedule_ || !begun_; }
  /// Pauses between two polls of work in flight. With `wait block` it sleeps as briefly as it can.
  void pause() const;
  /// Waits until a query is due. Nothing may be in flight. False if the load ends first.
  [[nodiscard]] bool await_query();
  /// Takes the query that is due.
  [[nodiscard]] query_times begin_query();
  /// That query's cell in a column of the trace. Null if there is no such column.
  [[nodiscard]] const char* field(std::string_view name) const;
  /// Counts a completed query. Queries must be counted in the order they began.
  void count(const query_times& query);
  /// Follows the leader's phase, in a rank that counts nothing itself.
  void follow(phase leaders);

  /// Counts the arrivals that were never served. The load must have ended, with nothing in flight.
  void end();

  /// Stays true past the window, so that the slowest worker's last query still meets the full load.
  [[nodiscard]] bool keep_running() const { return controls_->running(); }
  [[nodiscard]] bool abandoned() const { return controls_->current() == directive::abandon; }

 private:
  struct cpu_sample {
    instant at;
    nanoseconds used;
  };

  static cpu_sample sample_cpu();
  bool has_window();
  bool arrival_due();
  void await_arrival(arrivals& schedule, const ipc::window& window);
  void watch_launcher(instant time);
  void give_up_backlog(arrivals& schedule, const query_times& last, const ipc::window& window);
  void finish_counting();
  void enter(phase next);

  const ipc::segment* segment_;
  const control* controls_;
  ipc::slot slot_;
  phase phase_ = phase::ready;
  int warm_up_queries_;
  int first_queries_in_flight_ = 0;
  wait_mode wait_;
  nanoseconds start_delay_;
  bool begun_ = false;  ///< A closed loop has seen the window, and has waited out its delay.
  std::optional<arrivals> schedule_;
  std::optional<ipc::window> window_;  ///< Null until the worker has seen it published.
  bool waited_ = false;                ///< The worker was free before the next query was due.
  instant launcher_seen_;
  std::optional<cpu_sample> cpu_at_opening_;
};

}  // namespace cotenant::ipc
