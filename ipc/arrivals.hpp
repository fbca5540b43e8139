#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <random>

#include "ipc/contract.hpp"
#include "ipc/system/clock.hpp"
#include "ipc/tally.hpp"
#include "ipc/trace.hpp"
#include "model/support/quantities.hpp"

namespace cotenant::ipc {

/// One worker's view of an open-loop schedule. It is drawn as it is used, so a backlog takes no
/// memory.
///
/// With `dispatch shared`, all of a tenant's workers draw the same schedule. A worker that is free
/// takes the number of the next arrival from a shared counter, so a worker that dies holds no lock.
///
/// A trace begins as the window opens. The warm-up before it has evenly spaced
/// arrivals at the trace's mean rate.
class arrivals {
 public:
  /// The tenant must have a rate. `tickets` is its shared counter.
  arrivals(const ipc::contract& contract, std::atomic<std::uint64_t>& tickets);

  /// Call it once, first, with the window as this tenant has it.
  void start(const ipc::window& window);
  /// The arrival that this worker is to serve next. Call it only when the worker is free for one.
  [[nodiscard]] instant next();
  /// Whether next() has given it an arrival that it has not started yet.
  [[nodiscard]] bool has_next() const { return next_.has_value(); }

  /// Starts that arrival at `time`.
  [[nodiscard]] query_times take(instant time);

  /// Counts the window's remaining arrivals as unfinished at `time`: those that no worker has taken
  /// or given up. In the worker's own queue, they are all after `last_counted` if that is given.
  void give_up(tally& counters, instant time, const ipc::window& window,
               const query_times* last_counted = nullptr);

  /// Null without a trace.
  [[nodiscard]] const trace_view* trace() const { return trace_.get(); }
  /// The row of the trace that belongs to the last arrival that next() gave. The count goes on
  /// through each pass over the trace.
  [[nodiscard]] std::uint64_t row() const { return row_; }

  [[nodiscard]] bool shared() const { return tickets_ != nullptr; }

 private:
  [[nodiscard]] instant arrival(std::uint64_t number);
  [[nodiscard]] instant replayed_arrival(std::uint64_t number);
  [[nodiscard]] double draw_gap();
  void rewind();

  arrival_kind kind_;
  std::atomic<std::uint64_t>* tickets_;  ///< Null for a queue of the worker's own.
  std::shared_ptr<const trace_view> trace_;
  std::uint64_t queues_;  ///< The number of queues that share the tenant's arrivals.
  std::uint64_t queue_;
  std::uint64_t warm_up_arrivals_ = 0;  ///< Arrivals before the trace, in all queues.
  std::uint64_t row_ = 0;
  double mean_gap_s_;  ///< The mean gap in this queue.
  std::uint64_t seed_;
  std::mt19937_64 random_{seed_};
  instant origin_;
  instant last_;             ///< A trace has no arrival from then on.
  std::uint64_t drawn_ = 0;  ///< Number of the arrival at `offset_s_`.
  double offset_s_ = 0;
  std::uint64_t started_ = 0;
  std::optional<instant> next_;
  std::uint64_t ticket_ = 0;  ///< The ticket of `next_`.
};

}  // namespace cotenant::ipc
