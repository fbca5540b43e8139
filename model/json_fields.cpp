// The members that each plain record has in JSON, in the order in which they are written.

#include "model/results/recording.hpp"
#include "model/results/results.hpp"
#include "model/scenario/job.hpp"
#include "model/support/json.hpp"
#include "model/support/secrets.hpp"

namespace cotenant::inline model {

COTENANT_JSON_FIELDS(placement, tenant, rank, device, units, units_asked, units_shared, visible_as,
                     site_units)

COTENANT_JSON_FIELDS(secrets, values, headers)
COTENANT_JSON_FIELDS(trace_facts, arrivals, length_s, first_row, all_arrivals, from_s, pause_s,
                     spread_s, likely_counts)
COTENANT_JSON_FIELDS(machine_info, hostname, system, cpus, cpu_list, cpu_quota, memory_bytes,
                     devices, environment)
COTENANT_JSON_FIELDS(skipped_step, reason, tenant, load, replicas, text)
COTENANT_JSON_FIELDS(search_account, settings, budget_s, spent_s, exhaustive, skipped_steps,
                     observer)
COTENANT_JSON_FIELDS(study_part, number, count, whole_study, plan)
COTENANT_JSON_FIELDS(run_header, id, version, started, command, title, description, axes, machine,
                     part, goal, expects_misses, is_profile, fleet)
COTENANT_JSON_FIELDS(gpu_kind, name, count, price, cpus)
COTENANT_JSON_FIELDS(placed_tenant, load, whole_rate, breaking_rate, breaks_later, alone_ms,
                     kernels_per_query)
COTENANT_JSON_FIELDS(placed_gpu, number, kind, point, measured_point, tenants)
COTENANT_JSON_FIELDS(unplaced_tenant, name, cause, kind, needs, has)
COTENANT_JSON_FIELDS(fleet_placement, kinds, headroom, target, gpus, unplaced, dedicated_counts,
                     lower_bound, moved_replicas, corrections)
COTENANT_JSON_FIELDS(experiment, kind, tenant, control, treated, change, expected_ratio,
                     expects_no_change)
COTENANT_JSON_FIELDS(untested_finding, kind, tenant, reason)
COTENANT_JSON_FIELDS(profiled_counters, tenant, qps, activity)
COTENANT_JSON_FIELDS(comparison_request, baseline, candidate, by, metric, margin)

COTENANT_JSON_FIELDS(units_record, asked, granted, observed, shared, mask, site_limit)
COTENANT_JSON_FIELDS(priority_record, asked, granted)
COTENANT_JSON_FIELDS(streams_record, asked, granted, blocking)
COTENANT_JSON_FIELDS(service_record, count, sum_s, sum_of_squares)
COTENANT_JSON_FIELDS(rank_record, rank, ranks, working_s, unseen_s)
COTENANT_JSON_FIELDS(rate_search_record, rate, limit, confirmed)
COTENANT_JSON_FIELDS(worker_result, pid, tenant, device, device_id, queries, cus, streams,
                     priorities, mps_client, device_memory_bytes, cpu_cores_used, submit_share,
                     latency, unfinished, late_starts, backlogged, starved, service, carried_in_s,
                     delay_s, has_progress, left_processes, score, errors, tokens, generator, group,
                     holdup, score_unit)
COTENANT_JSON_FIELDS(kfd_record, compute_queues, sdma_queues, processes, own_compute_queues,
                     evicted_ms, compute_queue_limit, sdma_queue_limit, process_limit, scheduler)
COTENANT_JSON_FIELDS(device_activity, busy, sm_active, tensor_active, arithmetic_active,
                     dram_active, dram_gb_per_s, upload_gb_per_s, download_gb_per_s, watts)
COTENANT_JSON_FIELDS(device_conditions, device, throttle_reasons, foreign_processes, kfd, activity)
COTENANT_JSON_FIELDS(trial, repeat, error, verified, window_s, workers, conditions, seed,
                     rate_search, loading_s, warmup_s, draining_s, courses, predicted)
COTENANT_JSON_FIELDS(course_record, settled_s, trend, gains_from_crowding, holdup_clustering,
                     clustering)

COTENANT_JSON_FIELDS(error_record, failed, timed_out, causes)
COTENANT_JSON_FIELDS(token_record, first_token, gaps, in_window, answers, prompt_tokens,
                     answer_tokens, uncounted_answers, good_answers, hidden_tokens, cut_prompts,
                     wrong_lengths, cached_tokens)
COTENANT_JSON_FIELDS(generator_record, cpu_share, held_back)

COTENANT_JSON_FIELDS(device_probe, device, hw_queues, h2d_gb_per_s, d2h_gb_per_s, duplex_gb_per_s,
                     pipeline_gb_per_s, pageable_h2d_gb_per_s, pageable_d2h_gb_per_s,
                     memory_gb_per_s, multiply_adds_per_s, dependent_step_ns, launch_us,
                     kernel_round_trip_us, query_round_trip_us, highest_priority, lowest_priority,
                     mask_granularity, side_by_side, timeslice_us, switch_us, kfd, mapped_gb_per_s,
                     unit_memory_gb_per_s, site_units)

COTENANT_JSON_FIELDS(observed_stream, id, priority, queues)
COTENANT_JSON_FIELDS(observed_kernel, name, per_s, share)
COTENANT_JSON_FIELDS(observed_delay, tenant, kind, time)
COTENANT_JSON_FIELDS(copied_bytes, pinned_up, pinned_down, pageable_up, pageable_down,
                     within_device)
COTENANT_JSON_FIELDS(tenant_observation, problem, used_cuda, qps, kernels, launches, waits, turns,
                     unmasked_kernels, copied, busy, uploading, downloading, active, pending,
                     awaited, any_busy, width, streams, unlisted_streams, top_kernels, delays)

COTENANT_JSON_FIELDS(worker_recording, unmasked_kernels, complete_until_ns, priorities)
COTENANT_JSON_FIELDS(host_wait, from_ns, to_ns)
COTENANT_JSON_FIELDS(recorded_query, length_ns, worth, operations, waits)
COTENANT_JSON_FIELDS(waiting_cause, neighbour, through, share)
COTENANT_JSON_FIELDS(watched_process, pid, name, memory_bytes, mps_client, units, gpu_share,
                     waiting_share, blame, launches_per_s, kernels_per_s, has_observer,
                     is_mps_server, leaves_mask, problem)
COTENANT_JSON_FIELDS(watched_device, device, name, uuid, units, memory_bytes, used_memory_bytes,
                     busy, sm_active, tensor_active, dram_active, upload_gb_per_s,
                     download_gb_per_s, watts, throttle_reasons, gap, processes)
COTENANT_JSON_FIELDS(drift, kind, device, process, seen, planned)
COTENANT_JSON_FIELDS(snapshot, time_s, sampled_s, devices, drift, uncompared)

COTENANT_JSON_FIELDS(error_band, low, high)
COTENANT_JSON_FIELDS(tenant_prediction, qps, latency, keeps_up, widened_for)

}  // namespace cotenant::inline model
