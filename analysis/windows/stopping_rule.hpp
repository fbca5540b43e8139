#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "analysis/statistics/summary.hpp"
#include "analysis/windows/course.hpp"
#include "analysis/windows/terms.hpp"

namespace cotenant::analysis {

/// Decides when a trial's window opens and closes, from readings of its workers' counters. It knows
/// nothing of processes, and its times are seconds since the load began.
///
/// The window opens after the least warm-up. If the start then turns out to differ from what
/// follows, the window opens anew. It closes once every verdict is decided:
///
///     latency   ~~~~~~~~~~~~~~~~~~~
///                                  ~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
///     window         |-- discarded -------|######## counted ########|
///                  opens              opens anew                 decided
///
/// A warm-up or a window whose length is fixed is left as it is.
class stopping_rule {
 public:
  stopping_rule(model::scenario scenario, window_terms terms, std::uint64_t seed);

  [[nodiscard]] double opens_s() const { return opens_s_; }
  /// Null while it is not known.
  [[nodiscard]] std::optional<double> closes_s() const { return closes_s_; }
  /// When the next reading is due. Infinite if none is needed.
  [[nodiscard]] double next_reading_s() const;

  /// Takes a reading of every worker. The window's edges may move, but not to before the
  /// time that `earliest_s` then gives.
  void read(double time_s, std::span<const worker_reading> workers,
            const std::function<double()>& earliest_s);

  /// For the trial's record.
  [[nodiscard]] std::vector<course_record> courses() const;

 private:
  void open_at(double time_s);
  [[nodiscard]] bool has_just_settled();
  [[nodiscard]] bool awaits_first_answers() const;
  [[nodiscard]] point point_until(double time_s, std::span<const worker_reading> workers) const;
  [[nodiscard]] bool may_close(point so_far, double time_s);
  [[nodiscard]] bool is_futile(const point_summary& figures, double time_s) const;
  [[nodiscard]] bool has_enough(std::size_t tenant, const point_summary& figures, double time_s,
                                bool needs_evidence) const;

  model::scenario scenario_;
  window_terms terms_;
  std::uint64_t seed_;
  double allowed_s_;
  double share_s_;  ///< This trial's part of that, if all that are left take equally long.
  double due_s_;    ///< The same for the planned time. The last trial puts it off while it goes on.
  double step_s_;
  double opens_s_ = 0;
  std::optional<double> closes_s_;
  double read_s_ = 0;
  double next_look_s_ = 0;
  std::vector<course> courses_;  ///< Empty if there is nothing to watch.
  std::vector<double> settled_s_;
};

}  // namespace cotenant::analysis
