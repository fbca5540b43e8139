#include "model/results/trial.hpp"

#include <cmath>

#include "model/support/json.hpp"

namespace cotenant::inline model {

bool worker_result::plausible() const {
  constexpr std::int64_t petabyte = 1LL << 50;
  const std::int64_t bytes = device_memory_bytes.value_or(0);
  const auto is_amount = [](double value) { return std::isfinite(value) && value >= 0; };
  return is_amount(queries) && is_amount(service.sum_s) && is_amount(service.sum_of_squares) &&
         is_amount(carried_in_s) && is_amount(delay_s) && is_amount(score.value_or(0)) &&
         (!tokens || is_amount(tokens->in_window)) &&
         (!group || (is_amount(group->working_s) && is_amount(group->unseen_s))) && bytes >= 0 &&
         bytes <= petabyte;
}

double trial::queries() const {
  double sum = 0;
  for (const auto& worker : workers) {
    sum += worker.queries;
  }
  return sum;
}

double trial::qps() const {
  double sum = 0;
  for (const auto& worker : workers) {
    sum += qps_of(worker);
  }
  return sum;
}

COTENANT_JSON_FIELDS(units_record, asked, granted, observed, shared, mask, site_limit)
COTENANT_JSON_FIELDS(priority_record, asked, granted)
COTENANT_JSON_FIELDS(streams_record, asked, granted, blocking)
COTENANT_JSON_FIELDS(service_record, count, sum_s, sum_of_squares)
COTENANT_JSON_FIELDS(rank_record, rank, ranks, working_s, unseen_s)
COTENANT_JSON_FIELDS(rate_search_record, rate, limit, confirmed)
COTENANT_JSON_FIELDS(worker_result, pid, tenant, device, device_id, queries, cus, streams,
                     priorities, mps_client, device_memory_bytes, cpu_cores_used, submit_share,
                     latency, unfinished, late_starts, backlogged, starved, service, carried_in_s,
                     delay_s, has_progress, left_processes, score, errors, tokens, generator, group)
COTENANT_JSON_FIELDS(kfd_record, compute_queues, sdma_queues, processes, own_compute_queues,
                     evicted_ms, compute_queue_limit, sdma_queue_limit, process_limit, scheduler)
COTENANT_JSON_FIELDS(device_activity, busy, sm_active, tensor_active, arithmetic_active,
                     dram_active, dram_gb_per_s, upload_gb_per_s, download_gb_per_s, watts)
COTENANT_JSON_FIELDS(device_conditions, device, throttle_reasons, foreign_processes, kfd, activity)
COTENANT_JSON_FIELDS(trial, repeat, error, verified, window_s, workers, conditions, seed,
                     rate_search, loading_s)

}  // namespace cotenant::inline model
