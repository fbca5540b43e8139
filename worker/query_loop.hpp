#pragma once

#include "ipc/meter.hpp"
#include "workloads/workload_run.hpp"

namespace cotenant::worker {

/// The measured loop over one worker's queries in flight. It neither allocates nor locks.
class query_loop {
 public:
  query_loop(workloads::workload_run& run, const device::profiler_ranges& profiler);

  /// Starts each query as it falls due and a lane is free, until the meter says to stop, then lets
  /// them drain.
  void run(ipc::meter& meter);

 private:
  struct lane_state {
    workloads::query_lane* lane = nullptr;
    ipc::query_times times;
    std::uint64_t profiler_range = 0;
  };

  void start(lane_state& state, ipc::meter& meter) const;
  void complete(lane_state& state) const;

  workloads::workload_run* run_;
  device::profiler_ranges profiler_;
  std::vector<lane_state> lanes_;
};

/// The loop of a rank that does not lead: takes part in every query that the leader begins, until
/// the leader has ended the round. It counts nothing, and neither allocates nor locks.
void follow_leader(workloads::workload_run& run, const ipc::group& group, ipc::meter& meter);

}  // namespace cotenant::worker
