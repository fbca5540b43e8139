#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <random>

#include "ipc/contract.hpp"
#include "ipc/system/clock.hpp"
#include "model/support/quantities.hpp"

namespace cotenant::ipc {

/// One worker's view of an open-loop schedule. It is drawn as it is used, so a backlog takes no
/// memory.
///
/// With `dispatch shared`, all of a tenant's workers draw the same schedule. A worker that is free
/// takes the number of the next arrival from a shared counter, so there is no lock to die with.
class arrivals {
 public:
  /// For a tenant with a rate. `tickets` is its shared counter.
  arrivals(const ipc::contract& contract, std::atomic<std::uint64_t>& tickets);

  /// Sets the time from which the schedule runs. Call it once, first.
  void start(instant origin);
  /// The arrival that this worker is to serve next. Call it only when the worker is free for one.
  [[nodiscard]] instant next();
  /// Whether that arrival came after some worker had called give_up.
  [[nodiscard]] bool next_is_given_up() const { return given_up_; }
  /// That arrival has been started.
  void advance();

  /// The earliest arrival that no worker has taken. Null if another worker has given it up already.
  [[nodiscard]] std::optional<instant> give_up();

  [[nodiscard]] bool shared() const { return tickets_ != nullptr; }
  [[nodiscard]] double per_second() const { return 1 / mean_gap_s_; }

 private:
  [[nodiscard]] instant arrival(std::uint64_t number);
  [[nodiscard]] double draw_gap();

  arrival_kind kind_;
  std::atomic<std::uint64_t>* tickets_;  ///< Null for a queue of the worker's own.
  double mean_gap_s_;
  std::mt19937_64 random_;
  instant origin_;
  std::uint64_t drawn_ = 0;  ///< Number of the arrival at `offset_s_`.
  double offset_s_;
  std::uint64_t started_ = 0;
  std::optional<instant> next_;
  bool given_up_ = false;
};

}  // namespace cotenant::ipc
