#pragma once

#include <cstdint>
#include <random>

#include "ipc/contract.hpp"
#include "ipc/system/clock.hpp"

namespace cotenant::ipc {

/// One worker's open-loop schedule. It is drawn as it is used, so a backlog takes no memory.
class arrivals {
 public:
  /// For a tenant with a fixed rate.
  explicit arrivals(const ipc::contract& contract);

  [[nodiscard]] instant next() const { return origin_ + from_seconds(offset_s_); }
  [[nodiscard]] double per_second() const { return 1 / mean_gap_s_; }
  void advance();

  /// Starts the schedule afresh, dropping any backlog.
  void restart(instant origin);

 private:
  arrival_kind kind_;
  double mean_gap_s_;
  double phase_;  ///< Uniform workers take turns instead of arriving together.
  std::mt19937_64 random_;
  instant origin_ = now();
  double offset_s_ = 0;
};

}  // namespace cotenant::ipc
