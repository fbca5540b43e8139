#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace cotenant::inline model {

/// What a reader must know before quoting a figure. analysis/report/wording/cautions.cpp has the
/// words for each, which show what its numbers and texts are.
enum class caution_kind : std::uint8_t {
  // The trials.
  one_trial,
  repeated_arrivals,
  other_run_failed,
  attempt_failed,
  few_completions,
  few_samples,
  interval_too_wide,
  trials_differ,
  began_late,
  // Load and targets.
  overload,
  late_arrivals,
  starved,
  stalls,
  stalls_miss_target,
  settled_late,
  still_drifting,
  load_undecided,
  target_undecided,
  budget_ended_trials,
  rate_has_errors,
  rate_misses,
  rate_unconfirmed,
  windows_lengthened,
  // Predictions.
  prediction_undecided,
  few_simulated_queries,
  fewer_sms_than_profiled,
  batching_approximated,
  cpus_crowded,
  stream_order_inferred,
  memory_use_estimated,
  // The user's files.
  unused_input,
  unused_counts,
  trace_spread,
  // Programs and servers.
  unverified,
  unverified_loop,
  no_score_line,
  progress_unknown,
  left_processes,
  external_server,
  many_errors,
  generator_saturated,
  arrivals_held_back,
  tokens_uncounted,
  tokens_in_chunks,
  tokens_hidden,
  prompts_cached,
  stream_buffered,
  prompts_cut,
  lengths_ignored,
  counted_outputs,
  // What the workers were given.
  units_differ,
  units_seen_differ,
  masks_unused,
  units_shared,
  site_limit,
  mask_uneven,
  no_lower_priority,
  no_higher_priority,
  priority_differs,
  mps_unconfirmed,
  ring_has_one_stream,
  engines_set_streams,
  slices_limit_streams,
  mask_unblocks_streams,
  rings_take_turns,
  slices_chosen,
  taper_chosen,
  host_share_chosen,
  host_share_rounded,
  pageable_holds_the_cpu,
  // What could not be seen.
  no_idle_share,
  hip_kernels_unseen,
  kernels_unseen,
  kernels_outside_mask,
  device_unwatched,
  unknown_value,
  unknown_setting,
  unknown_use,
  // What else changes between the arms of a comparison.
  setting_differs,
  mps_lowers_queues,
  threads_share_queues,
  mask_fixes_blocking,
  masked_streams_have_queues,
};

struct caution {
  caution_kind kind{};
  std::array<double, 3> numbers{};
  std::array<std::string, 3> texts;

  bool operator==(const caution&) const = default;
};

}  // namespace cotenant::inline model
