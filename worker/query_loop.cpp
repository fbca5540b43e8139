#include "worker/query_loop.hpp"

namespace cotenant::worker {

query_loop::query_loop(workloads::workload_run& run, const device::profiler_ranges& profiler)
    : run_(&run), profiler_(profiler) {
  for (workloads::query_lane* each : run.lanes()) {
    lanes_.push_back({.lane = each});
  }
}

void query_loop::start(lane_state& state, ipc::meter& meter) const {
  state.profiler_range = profiler_.begin("query");
  state.times = meter.begin_query();
  state.lane->prepare();
  state.lane->submit();
  state.times.submitted = ipc::now();
}

void query_loop::complete(lane_state& state) const {
  state.lane->await();
  state.times.completed = ipc::now();
  profiler_.end(state.profiler_range);
  state.lane->check();
}

void query_loop::run(ipc::meter& meter) {
  const std::size_t lanes = lanes_.size();
  std::size_t oldest = 0;
  std::size_t in_flight = 0;
  while (in_flight > 0 ? meter.keep_running() : meter.await_query()) {
    // The loop blocks only when every lane is in use, so that no arrival is kept waiting. It
    // completes a finished query before it starts a due one, whose issuing would add latency.
    if (in_flight == lanes || (in_flight > 0 && meter.paced() && lanes_[oldest].lane->finished())) {
      complete(lanes_[oldest]);
      meter.count(lanes_[oldest].times);
      oldest = (oldest + 1) % lanes;
      --in_flight;
    } else if (meter.query_due()) {
      start(lanes_[(oldest + in_flight++) % lanes], meter);
    } else {
      meter.pause();
    }
  }
  for (; in_flight > 0; --in_flight, oldest = (oldest + 1) % lanes) {
    complete(lanes_[oldest]);
    meter.count(lanes_[oldest].times);
  }
  meter.end();
  run_->rest();
}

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
