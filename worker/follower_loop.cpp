#include "worker/follower_loop.hpp"

#include <cstddef>
#include <vector>

namespace cotenant::worker {

void follow_leader(workloads::workload_run& run, const ipc::group& group, ipc::meter& meter) {
  const std::vector<workloads::query_lane*> lanes = run.lanes();
  std::size_t oldest = 0;
  std::size_t in_flight = 0;
  // The leader ends a round only once all ranks have finished its last query.
  while (!group.round_has_ended()) {
    if (in_flight > 0 && (in_flight == lanes.size() || lanes[oldest]->finished())) {
      lanes[oldest]->await();
      lanes[oldest]->check();
      oldest = (oldest + 1) % lanes.size();
      --in_flight;
    } else if (group.query_is_due(in_flight)) {
      workloads::query_lane& next = *lanes[(oldest + in_flight++) % lanes.size()];
      next.prepare();
      next.submit();
    } else {
      if (in_flight == 0) {
        group.beat();
      }
      group.pause();
    }
    meter.follow(group.leaders_phase());
  }
  meter.end();
  run.rest();
}

}  // namespace cotenant::worker
