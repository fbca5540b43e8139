#pragma once

#include <optional>

#include "ipc/control.hpp"
#include "ipc/slot.hpp"

namespace cotenant {

/// A worker's side of the barrier and the window. Counting neither allocates nor locks.
class meter {
 public:
  meter(const control& controls, slot own) : controls_(&controls), own_(own) {}

  /// Waits at the barrier. False if the trial was abandoned.
  [[nodiscard]] bool await_start();

  /// Counts a completed query. Queries must be counted in the order they started.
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
  void enter(phase next);

  const control* controls_;
  slot own_;
  phase phase_ = phase::ready;
  std::optional<cpu_sample> cpu_at_opening_;
};

}  // namespace cotenant
