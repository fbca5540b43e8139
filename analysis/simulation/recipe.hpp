#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "model/results/timeline.hpp"

namespace cotenant::analysis::simulation {

/// One call of the host, and the kernel or copy that it queues. Its times are those of a program
/// that has the device to itself:
///
///     host     |-- host_ns --|call                        |-- the next step's host_ns --
///     device    ...dependencies|-- gap_ns --|== run_ns ==|
struct step {
  activity recorded;  ///< What it is. Its times are not used.
  double host_ns = 0;
  double gap_ns = 0;
  double run_ns = 0;

  int dependencies = 0;                ///< The earlier steps that it waits for.
  std::vector<std::size_t> followers;  ///< The later steps that depend on it.
  /// A step of another stream that is behind it in its hardware queue, and so cannot pass it.
  std::optional<std::size_t> next_in_queue;
  /// The step that the host waits for, after this call.
  std::optional<std::size_t> awaited;

  std::int64_t blocks = 1;  ///< 0 if it needs no SM.
  int blocks_per_sm = 1;
  double waves = 1;      ///< How many times its thread blocks fill the SMs that it was recorded on.
  double bandwidth = 0;  ///< The share of the memory's bandwidth that each running block takes.
  double power = 0;      ///< What each running block draws, in the unit of power_limit.
  /// Blocks that wait for memory run faster when fewer of them run, down to this share of their
  /// time.
  double least_time = 1;
  /// How much its blocks slow those that share their SM: 0 if they only wait, and 1 if they keep it
  /// busy.
  double crowding = 0;

  /// The blocks that run together on so many free SMs.
  [[nodiscard]] double blocks_at_once(int sms) const {
    return static_cast<double>(std::min(blocks, std::int64_t{sms} * blocks_per_sm));
  }
  /// The share of so many SMs that have a block of it.
  [[nodiscard]] double filled(int sms) const {
    return std::min(static_cast<double>(blocks) / sms, 1.0);
  }
  /// The part of that share which falls to each running block.
  [[nodiscard]] double share_of_a_block(int sms) const {
    return filled(sms) / std::max(blocks_at_once(sms), 1.0);
  }
};

/// What a program does for one query.
struct recipe {
  std::vector<step> steps;
  double closing_host_ns = 0;  ///< The host's time after the last step. Without steps it is all.
  int recorded_sms = 1;

  /// The time of its kernels on so many SMs, each weighted by the share of them that it fills.
  [[nodiscard]] double filled_ns(int sms) const {
    double sum = 0;
    for (const step& each : steps) {
      if (each.recorded.engine == engine::kernel) {
        sum += each.run_ns * each.blocks_at_once(recorded_sms) * each.share_of_a_block(sms);
      }
    }
    return sum;
  }
};

}  // namespace cotenant::analysis::simulation
