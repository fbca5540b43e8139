#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ipc/meter.hpp"
#include "model/results/trial.hpp"
#include "model/scenario/job.hpp"
#include "workloads/sliced/run/lane.hpp"
#include "workloads/sliced/run/resident_queue.hpp"

namespace cotenant {

/// One worker's queries in flight, and the measured loop over them.
class pipeline {
 public:
  pipeline(device& on, const settings& values, int rank, std::uint64_t seed);

  /// Runs and checks one query in each lane, which also loads every kernel.
  void verify();

  /// Starts each query as it falls due and a lane is free, until the meter says to stop, then lets
  /// them drain.
  void run(meter& counter);

  /// Checks the whole output of each lane's last query.
  void check_everything();

  [[nodiscard]] stream& first_stream() const { return lanes_.front()->query().stream_at(0); }
  [[nodiscard]] const std::vector<priority_record>& priorities() const { return priorities_; }

 private:
  void start(std::size_t index, meter& counter);
  void complete(std::size_t index);
  void rest();

  std::unique_ptr<workload> work_;
  std::unique_ptr<query_ring> ring_;  ///< With submit ring.
  std::vector<std::unique_ptr<lane>> lanes_;
  std::vector<query_times> times_;
  std::vector<priority_record> priorities_;
  profiler_ranges profiler_;
  std::vector<std::uint64_t> ranges_;
};

}  // namespace cotenant
