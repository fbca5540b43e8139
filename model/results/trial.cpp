#include "model/results/trial.hpp"

#include <cmath>

#include "model/support/json.hpp"

namespace cotenant::inline model {

bool worker_result::plausible() const {
  constexpr std::int64_t petabyte = 1LL << 50;
  const std::int64_t bytes = device_memory_bytes.value_or(0);
  return std::isfinite(queries) && queries >= 0 && bytes >= 0 && bytes <= petabyte;
}

double trial::queries() const {
  double sum = 0;
  for (const auto& worker : workers) {
    sum += worker.queries;
  }
  return sum;
}

COTENANT_JSON_FIELDS(units_record, asked, granted, observed, shared)
COTENANT_JSON_FIELDS(priority_record, asked, granted)
COTENANT_JSON_FIELDS(streams_record, asked, granted, blocking)
COTENANT_JSON_FIELDS(worker_result, pid, tenant, device, device_id, queries, cus, streams,
                     priorities, mps_client, device_memory_bytes, cpu_cores_used, submit_share,
                     latency, unfinished, late_starts, backlogged)
COTENANT_JSON_FIELDS(kfd_record, compute_queues, sdma_queues, processes, own_compute_queues,
                     evicted_ms, compute_queue_limit, sdma_queue_limit, process_limit, scheduler)
COTENANT_JSON_FIELDS(device_conditions, device, throttle_reasons, foreign_processes, kfd)
COTENANT_JSON_FIELDS(trial, repeat, error, verified, window_s, workers, conditions)

}  // namespace cotenant::inline model
