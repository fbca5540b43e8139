#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "model/settings/setting_spec.hpp"

namespace cotenant::workloads {

/// What a user can do about a cause. analysis/report/wording/advice.cpp has the words for each.
enum class advice_kind : std::uint8_t {
  try_settings,
  try_either,
  compare_sharing,
  compare_units,
  play_faster,
  close_the_loop,
  longer_window,
  let_clocks_settle,
  repeat_without_strangers,
  repeat_when_idle,
  read_the_log,
  probe_the_device,
  record_a_timeline,
  let_tune_search,
  use_a_gpu,
  use_the_device,
  // Sharing.
  fewer_processes,
  vary_priorities,
  priorities_need_mps,
  masks_need_mps,
  own_units,
  own_units_for_shares,
  equal_priorities,
  normal_mps_priority,
  share_the_link,
  share_the_memory,
  shorter_copies,
  neighbour_copies_less,
  map_memory,
  // Full resources.
  more_units,
  more_units_or_fewer_bytes,
  has_all_site_units,
  less_arithmetic,
  touch_fewer_bytes,
  link_is_full,
  move_fewer_bytes,
  copy_once,
  fill_the_link,
  fill_the_link_unsliced,
  // Streams and queues.
  fewer_streams,
  fewer_queues,
  fewer_queues_or_threads,
  most_queues,
  leave_the_null_stream,
  copy_on_second_stream,
  too_small_to_slice,
  room_for_queries,
  room_for_batches,
  more_requests,
  // The host.
  pin_memory,
  read_back_once,
  merge_graphs,
  capture_a_graph,
  larger_batches,
  profile_the_host,
  wait_without_spinning,
  fewer_workers,
  hide_the_wait,
  no_null_operation,
  one_slice,
  one_mapped_slice,
  no_copies,
  fuse_kernels,
  no_calls,
  larger_queries,
  rewrite_meanwhile,
  more_writers,
  more_cpus_take_part,
  balance_the_host,
  // Groups.
  yield_the_device,
  or_yield_the_device,
  direct_algorithm,
  fuse_messages,
  or_fuse_messages,
  fewer_ranks,
  fill_the_stages,
  even_layers,
  help_rank,
  help_stage,
};

struct advice {
  advice_kind kind{};
  /// The settings that it proposes, as alternatives. By these a report tells whether the advice has
  /// been tried already.
  std::vector<setting_changes> options;
  std::array<double, 2> amounts{};  ///< Other numbers that it gives.
};

/// Advice that proposes one value of one setting.
inline advice proposing(advice_kind kind, const std::string& name, const std::string& value) {
  return {kind, {setting_changes{{name, value}}}};
}

}  // namespace cotenant::workloads
