#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "model/results/trial.hpp"

namespace cotenant::analysis {

/// One tenant's counters over the time of a trial. Times are seconds since its load began.
class course {
 public:
  /// `queries_per_holdup` is the tenant's rate over the queries that it serves at once, so that it
  /// turns a mean holdup into a load. It is 0 in a closed loop.
  explicit course(double queries_per_holdup) : queries_per_holdup_(queries_per_holdup) {}

  void add(double time_s, std::span<const worker_reading> workers);

  /// Drops every second reading.
  void thin_out();
  [[nodiscard]] std::size_t readings() const { return readings_.size(); }

  /// Forgets the latencies so far, because the window opens anew.
  void reopen(double opens_s);

  [[nodiscard]] const flow_counts& total() const { return readings_.back().flow; }
  [[nodiscard]] flow_counts in_window() const { return between(opens_s_, HUGE_VAL); }

  /// The time until which it ran differently from how it has run since. Null if it did not.
  [[nodiscard]] std::optional<double> end_of_transient() const;

  /// Everything but `settled_s`.
  [[nodiscard]] course_record record() const;

 private:
  struct reading {
    double time_s = 0;
    flow_counts flow;
    std::array<latency_histogram, latency_kinds> window;
  };

  [[nodiscard]] flow_counts between(double from_s, double to_s) const;
  /// The time from `from_s` until now, in equal parts.
  [[nodiscard]] std::vector<flow_counts> parts_since(double from_s, int count) const;
  [[nodiscard]] std::span<const reading> readings_of_window() const;
  [[nodiscard]] std::optional<double> end_of_change() const;
  [[nodiscard]] std::optional<double> end_of_filling() const;
  [[nodiscard]] latency_trend trend() const;
  [[nodiscard]] bool is_rising() const;
  [[nodiscard]] bool gains_from_crowding() const;
  /// 0 without holdups.
  [[nodiscard]] double load_of(const flow_counts& part) const;
  [[nodiscard]] double clustering(latency_kind kind) const;
  [[nodiscard]] double holdup_clustering() const;

  double queries_per_holdup_;
  double opens_s_ = 0;
  double first_holdup_s_ = 0;  ///< The last reading without any holdup.
  service_record holdup_;      ///< Of the window.
  std::vector<reading> readings_{1};
};

}  // namespace cotenant::analysis
