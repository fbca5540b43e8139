#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/results/recording.hpp"
#include "model/results/snapshot.hpp"

namespace cotenant::analysis {

struct recorded_process {
  std::string name;
  std::vector<activity> operations;  ///< Those on one device.
  std::vector<host_wait> waits;      ///< With one for each launch of a graph.
};

/// A moment in which the processes on one device recorded while they ran on. Its edges are not
/// counted, since work that was issued before it or ends after it is missing:
///
///     asked    all record    opens                         closes    stopped
///       |----------|-----------|=============================|----------|
struct burst {
  std::vector<recorded_process> processes;
  bool under_mps = false;
  std::int64_t asked_ns = 0;
  std::int64_t all_record_ns = 0;
  std::int64_t stopped_ns = 0;
  std::optional<double> device_busy;  ///< By the device's own counters.
};

struct burst_reading {
  std::vector<process_sample> samples;  ///< One for each process.
  /// The device did work that was not recorded, so the samples' shares cannot be trusted.
  bool has_unseen_work = false;
};

burst_reading read_burst(burst recorded);

}  // namespace cotenant::analysis
