#pragma once

#include <optional>

#include "ipc/arrivals.hpp"
#include "ipc/control.hpp"
#include "ipc/slot.hpp"

namespace cotenant::ipc {

/// A worker's side of the barrier, the window and the pacing. It neither allocates nor locks.
class meter {
 public:
  meter(const control& controls, ipc::slot slot, const ipc::contract& contract = {});

  /// Waits at the barrier. False if the trial was abandoned.
  [[nodiscard]] bool await_start();

  /// Whether the next query may start. In a closed loop it always may.
  [[nodiscard]] bool query_due() { return !schedule_ || arrival_due(); }

  [[nodiscard]] bool paced() const { return schedule_.has_value(); }

  /// Pauses between two polls of work in flight. With `wait block` it sleeps as briefly as it can.
  void pause() const;

  /// With nothing in flight: waits until a query is due. False if the run ends first.
  [[nodiscard]] bool await_query();

  /// Takes the query that is due.
  [[nodiscard]] query_times begin_query();

  /// Counts a completed query. Queries must be counted in the order they began.
  void count(const query_times& query);

  /// Stays true past the window, so that the slowest worker's last query still meets the full load.
  [[nodiscard]] bool keep_running() const { return controls_->current() == directive::run; }

  [[nodiscard]] bool abandoned() const { return controls_->current() == directive::abandon; }

 private:
  struct cpu_sample {
    instant at;
    nanoseconds used;
  };

  static cpu_sample sample_cpu();
  bool arrival_due();
  void give_up_backlog(const query_times& last, const ipc::window& window, double per_second);
  void finish_counting();
  void enter(phase next);

  const control* controls_;
  ipc::slot slot_;
  phase phase_ = phase::ready;
  int warm_up_queries_ = 1;
  std::optional<arrivals> schedule_;
  wait_mode wait_ = wait_mode::spin;
  bool anchored_ = false;  ///< The schedule has been restarted from the published window.
  bool waited_ = false;    ///< The worker was free before the next query was due.
  std::optional<cpu_sample> cpu_at_opening_;
};

}  // namespace cotenant::ipc
