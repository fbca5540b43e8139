#include <map>
#include <string_view>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/wording/wording.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {

namespace {

/// The sentence for a kind of advice. {flags}, {either} and {give} stand for its options, {n} and
/// {m} for its amounts, and {sharing} for how much sharing could still add.
std::string_view pattern_of(workloads::advice_kind kind) {
  using enum workloads::advice_kind;
  static const std::map<workloads::advice_kind, std::string_view> patterns{
      {try_settings, "Try {flags}."},
      {try_either, "Try {either}."},
      {compare_sharing, "Compare --procs and --sharing."},
      {compare_units,
       "Compare --cus all,50%: arithmetic takes twice as long on half the units, and memory "
       "does not."},
      {play_faster, "To see what would limit them, play the trace faster."},
      {close_the_loop, "To see what would limit them, use --rate closed."},
      {longer_window, "Raise --duration."},
      {let_clocks_settle,
       "These figures depend on its power and cooling; use a --duration long enough for it "
       "to settle."},
      {repeat_without_strangers,
       "Whatever it ran is in these figures; repeat them on an idle device."},
      {repeat_when_idle, "Repeat it on an idle device."},
      {read_the_log, "The server's output, in the log, may say why."},
      {probe_the_device, "Run without --no-probe."},
      {record_a_timeline, "See where it goes with --trace FILE."},
      {let_tune_search, "Try more --inflight, or let `launcher tune` search."},
      {use_a_gpu, "Measure priorities on a GPU."},
      {use_the_device,
       "If it is meant to, check that it puts its work on the device; otherwise use "
       "--backend host."},
      {fewer_processes, "Use fewer processes."},
      {vary_priorities, "Give some of them another, as in --priorities high,normal."},
      {priorities_need_mps, "Between processes they need --sharing mps."},
      {masks_need_mps, "Partitioning the device needs --sharing mps."},
      {own_units, "{give} it units of its own: cus={n} for it and cus=rest for the others."},
      {own_units_for_shares,
       "{give} it units of its own: cus={n} for it and cus=rest for the others, in "
       "place of mps-percent."},
      {equal_priorities,
       "Give the tenants equal priorities, or give it units of its own with cus."},
      {normal_mps_priority, "Give it mps-priority normal, or units of its own with cus."},
      {share_the_link, "No setting divides the link: have one of them move fewer bytes."},
      {share_the_memory,
       "Units of its own do not protect bandwidth: give the other fewer units, or another "
       "device."},
      {shorter_copies,
       "A copy cannot overtake one that has begun: have the other tenant copy in shorter "
       "pieces."},
      {neighbour_copies_less,
       "Have the other tenant copy in shorter pieces, since a copy cannot overtake one that "
       "has begun."},
      {map_memory,
       "Try {flags} for it, which needs no copy engine; or have the other tenant copy in "
       "shorter pieces, since a copy cannot overtake one that has begun."},
      {more_units, "Give it more units."},
      {more_units_or_fewer_bytes, "Give it more units, or touch fewer bytes."},
      {has_all_site_units, "It has all the units that the site gives this job."},
      {less_arithmetic, "{sharing} it takes less arithmetic, faster kernels or another device."},
      {touch_fewer_bytes,
       "{sharing} touch fewer bytes, for instance by fusing kernels or by batching."},
      {link_is_full,
       "More workers or streams only add latency: move fewer bytes, or keep them on the "
       "device."},
      {move_fewer_bytes,
       "Move fewer bytes: keep data on the device, or send it in a narrower type."},
      {copy_once,
       "Copy the data to the device once, instead of having kernels fetch it again and "
       "again."},
      {fill_the_link, "More queries in flight may fill the rest; beyond that, move fewer bytes."},
      {fill_the_link_unsliced,
       "Fewer slices or more queries in flight may fill the rest; beyond that, move fewer "
       "bytes."},
      {fewer_streams, "Use fewer streams."},
      {fewer_queues, "Use fewer processes or masked streams."},
      {fewer_queues_or_threads, "Use fewer processes or masked streams, or {flags}."},
      {most_queues, "Try {flags}, the most that fits."},
      {leave_the_null_stream, "Try {flags}, or keep work off the default stream."},
      {copy_on_second_stream,
       "Make the copies on a second stream, so that they overlap another query's kernels."},
      {too_small_to_slice, "Try {flags}, since a query is too small to slice."},
      {room_for_queries,
       "The device has room: try more --inflight, or more workers with --sharing mps."},
      {room_for_batches, "The device has room: use larger batches, or more replicas with {flags}."},
      {more_requests,
       "Each replica gets one request at a time: raise --inflight, or give a --rate."},
      {pin_memory, "Copy from pinned host memory, as PyTorch's pin_memory() gives."},
      {read_back_once, "Read results back once a query, not after each step."},
      {merge_graphs, "Merge them into fewer CUDA graphs, or use larger batches."},
      {capture_a_graph, "Capture them in a CUDA graph, or use larger batches."},
      {larger_batches, "Use larger batches, or more replicas with {flags}."},
      {profile_the_host,
       "Profile the host's part of a query, or fill the gaps with more replicas."},
      {wait_without_spinning, "Try {flags}, or fewer workers."},
      {fewer_workers, "Use fewer workers, or more CPUs."},
      {hide_the_wait, "Hide the wait with {flags}, or use larger queries."},
      {no_null_operation, "Make fewer calls: try {flags}."},
      {one_slice, "Make fewer calls: try {flags}, or larger queries."},
      {one_mapped_slice, "Make fewer calls: try {flags}, --memory mapped, or larger queries."},
      {no_copies,
       "Make fewer calls: try {flags} or larger queries; or hide the wait with --inflight 4."},
      {fuse_kernels, "Make fewer calls: fuse the kernels, or use larger queries."},
      {no_calls, "Make no calls at all: try {flags}; or use larger queries."},
      {larger_queries, "Use larger queries, or more workers with --sharing mps."},
      {rewrite_meanwhile, "Try --inflight 2, so that it does so while the device works."},
      {more_writers, "Use more workers, so that more CPUs share the writing."},
      {more_cpus_take_part, "Use more workers, so that more CPUs take part."},
      {balance_the_host, "Try --host-share auto."},
      {yield_the_device, "Try {flags}, which gives the device up."},
      {or_yield_the_device, "With {flags}, a waiting rank gives the device up instead."},
      {direct_algorithm, "Try {flags}, which has fewer steps and moves fewer bytes."},
      {fuse_messages, "Fuse small messages into one larger --size."},
      {or_fuse_messages, "Or fuse small messages into one larger --size."},
      {fewer_ranks, "Split it over fewer ranks, or only split larger matrices."},
      {fill_the_stages, "Try {flags}, so that every stage has a query to work on."},
      {even_layers,
       "The {n} layers do not divide evenly over {m} stages: choose --procs so that they do."},
      {help_rank, "Give rank {n} more units or a device of its own."},
      {help_stage, "Give stage {n} more units or a device of its own."},
  };
  return patterns.at(kind);
}

std::string advice_sentence(const workloads::advice& advice) {
  std::vector<std::string> options;
  for (const setting_changes& option : advice.options) {
    std::string& flags = options.emplace_back();
    for (const auto& [name, value] : option) {
      flags += fmt::format("{}--{} {}", flags.empty() ? "" : " ", name, value);
    }
  }
  const auto [n, m] = advice.amounts;
  // The first amount of advice that uses {sharing} is how full the resource is.
  const std::string sharing = n >= full_share
                                  ? "Sharing cannot add throughput:"
                                  : fmt::format("Sharing can add about {} at most; beyond that,",
                                                percent_text((1 / std::max(n, 0.01)) - 1));
  return fmt::format(
      fmt::runtime(pattern_of(advice.kind)), fmt::arg("flags", joined(options, " or ")),
      fmt::arg("either", joined(options, ", or ")),
      fmt::arg("give", options.empty()
                           ? "Give"
                           : "Try " + options.front() + ". If that is not enough, also give"),
      fmt::arg("sharing", sharing), fmt::arg("n", n), fmt::arg("m", m));
}

}  // namespace

std::string advice_text(std::span<const workloads::advice> advice) {
  return joined(mapped(advice, advice_sentence), " ");
}

}  // namespace cotenant::analysis
