#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ipc/meter.hpp"
#include "model/results/trial.hpp"
#include "model/scenario/job.hpp"
#include "workloads/sliced/run/lane.hpp"
#include "workloads/sliced/run/resident_queue.hpp"

namespace cotenant::worker {

/// One worker's queries in flight, and the measured loop over them.
class query_loop {
 public:
  query_loop(device::context& context, const model::settings& settings, int rank,
             std::uint64_t seed);

  /// Runs and checks one query in each lane, which also loads every kernel.
  void verify();

  /// Starts each query as it falls due and a lane is free, until the meter says to stop, then lets
  /// them drain.
  void run(ipc::meter& meter);

  /// Checks the whole output of each lane's last query.
  void check_everything();

  [[nodiscard]] device::stream& first_stream() const {
    return lanes_.front()->query().stream_at(0);
  }
  [[nodiscard]] const std::vector<priority_record>& priorities() const { return priorities_; }

 private:
  void start(std::size_t index, ipc::meter& meter);
  void complete(std::size_t index);
  void rest();

  std::unique_ptr<workloads::arithmetic> arithmetic_;
  std::unique_ptr<workloads::resident_queue> ring_;  ///< With submit ring.
  std::vector<std::unique_ptr<workloads::lane>> lanes_;
  std::vector<ipc::query_times> times_;
  std::vector<priority_record> priorities_;
  device::profiler_ranges profiler_;
  std::vector<std::uint64_t> ranges_;
};

}  // namespace cotenant::worker
