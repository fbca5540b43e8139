#include <string_view>

#include <fmt/format.h>

#include "analysis/report/wording/wording.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {

namespace {

/// {flags} and {either} stand for its options, and {n} and {m} for its amounts.
std::string_view pattern_of(workloads::advice_kind kind) {
  using enum workloads::advice_kind;
  switch (kind) {
    case try_settings:
      return "Try {flags}.";
    case try_either:
      return "Try {either}.";
    case compare_sharing:
      return "Compare --procs and --sharing.";
    case compare_units:
      return "Compare --cus all,50%: arithmetic takes twice as long on half the units, and memory "
             "does not.";
    case play_faster:
      return "To see what would limit them, play the trace faster.";
    case close_the_loop:
      return "To see what would limit them, use --rate closed.";
    case longer_window:
      return "Raise --duration.";
    case let_clocks_settle:
      return "These figures depend on its power and cooling; use a --duration long enough for it "
             "to settle.";
    case repeat_without_strangers:
      return "Whatever it ran is in these figures; repeat them on an idle device.";
    case repeat_when_idle:
      return "Repeat it on an idle device.";
    case read_the_log:
      return "The server's output, in the log, may say why.";
    case probe_the_device:
      return "Run without --no-probe.";
    case record_a_timeline:
      return "See where it goes with --trace FILE.";
    case let_tune_search:
      return "Try more --inflight, or let `launcher tune` search.";
    case use_a_gpu:
      return "Measure priorities on a GPU.";
    case use_the_device:
      return "If it is meant to, check that it puts its work on the device; otherwise use "
             "--backend host.";
    case fewer_processes:
      return "Use fewer processes.";
    case vary_priorities:
      return "Give some of them another, as in --priorities high,normal.";
    case priorities_need_mps:
      return "Between processes they need --sharing mps.";
    case masks_need_mps:
      return "Partitioning the device needs --sharing mps.";
    case own_units:
      return "Give it units of its own: {prefix}cus={n} for it and cus=rest for the others.";
    case own_units_for_shares:
      return "Give it units of its own: {prefix}cus={n} for it and cus=rest for the others, in "
             "place of mps-percent.";
    case equal_priorities:
      return "Give the tenants equal priorities, or give it units of its own with cus.";
    case normal_mps_priority:
      return "Give it mps-priority normal, or units of its own with cus.";
    case share_the_link:
      return "No setting divides the link: have one of them move fewer bytes.";
    case share_the_memory:
      return "Units of its own do not protect bandwidth: give the other fewer units, or another "
             "device.";
    case shorter_copies:
      return "A copy cannot overtake one that has begun: have the other tenant copy in shorter "
             "pieces.";
    case neighbour_copies_less:
      return "Have the other tenant copy in shorter pieces, since a copy cannot overtake one that "
             "has begun.";
    case map_memory:
      return "Try {flags} for it, which needs no copy engine; or have the other tenant copy in "
             "shorter pieces, since a copy cannot overtake one that has begun.";
    case more_units:
      return "Give it more units.";
    case more_units_or_fewer_bytes:
      return "Give it more units, or touch fewer bytes.";
    case has_all_site_units:
      return "It has all the units that the site gives this job.";
    case less_arithmetic:
      return "{sharing} it takes less arithmetic, faster kernels or another device.";
    case touch_fewer_bytes:
      return "{sharing} touch fewer bytes, for instance by fusing kernels or by batching.";
    case link_is_full:
      return "More workers or streams only add latency: move fewer bytes, or keep them on the "
             "device.";
    case move_fewer_bytes:
      return "Move fewer bytes: keep data on the device, or send it in a narrower type.";
    case copy_once:
      return "Copy the data to the device once, instead of having kernels fetch it again and "
             "again.";
    case fill_the_link:
      return "More queries in flight may fill the rest; beyond that, move fewer bytes.";
    case fill_the_link_unsliced:
      return "Fewer slices or more queries in flight may fill the rest; beyond that, move fewer "
             "bytes.";
    case fewer_streams:
      return "Use fewer streams.";
    case fewer_queues:
      return "Use fewer processes or masked streams.";
    case fewer_queues_or_threads:
      return "Use fewer processes or masked streams, or {flags}.";
    case most_queues:
      return "Try {flags}, the most that fits.";
    case leave_the_null_stream:
      return "Try {flags}, or keep work off the default stream.";
    case copy_on_second_stream:
      return "Make the copies on a second stream, so that they overlap another query's kernels.";
    case too_small_to_slice:
      return "Try {flags}, since a query is too small to slice.";
    case room_for_queries:
      return "The device has room: try more --inflight, or more workers with --sharing mps.";
    case room_for_batches:
      return "The device has room: use larger batches, or more replicas with {flags}.";
    case more_requests:
      return "Each replica gets one request at a time: raise --inflight, or give a --rate.";
    case pin_memory:
      return "Copy from pinned host memory, as PyTorch's pin_memory() gives.";
    case read_back_once:
      return "Read results back once a query, not after each step.";
    case merge_graphs:
      return "Merge them into fewer CUDA graphs, or use larger batches.";
    case capture_a_graph:
      return "Capture them in a CUDA graph, or use larger batches.";
    case larger_batches:
      return "Use larger batches, or more replicas with {flags}.";
    case profile_the_host:
      return "Profile the host's part of a query, or fill the gaps with more replicas.";
    case wait_without_spinning:
      return "Try {flags}, or fewer workers.";
    case fewer_workers:
      return "Use fewer workers, or more CPUs.";
    case hide_the_wait:
      return "Hide the wait with {flags}, or use larger queries.";
    case no_null_operation:
      return "Make fewer calls: try {flags}.";
    case one_slice:
      return "Make fewer calls: try {flags}, or larger queries.";
    case one_mapped_slice:
      return "Make fewer calls: try {flags}, --memory mapped, or larger queries.";
    case no_copies:
      return "Make fewer calls: try {flags} or larger queries; or hide the wait with --inflight 4.";
    case fuse_kernels:
      return "Make fewer calls: fuse the kernels, or use larger queries.";
    case no_calls:
      return "Make no calls at all: try {flags}; or use larger queries.";
    case larger_queries:
      return "Use larger queries, or more workers with --sharing mps.";
    case rewrite_meanwhile:
      return "Try --inflight 2, so that it does so while the device works.";
    case more_writers:
      return "Use more workers, so that more CPUs share the writing.";
    case more_cpus_take_part:
      return "Use more workers, so that more CPUs take part.";
    case balance_the_host:
      return "Try --host-share auto.";
    case yield_the_device:
      return "Try {flags}, which gives the device up.";
    case or_yield_the_device:
      return "With {flags}, a waiting rank gives the device up instead.";
    case direct_algorithm:
      return "Try {flags}, which has fewer steps and moves fewer bytes.";
    case fuse_messages:
      return "Fuse small messages into one larger --size.";
    case or_fuse_messages:
      return "Or fuse small messages into one larger --size.";
    case fewer_ranks:
      return "Split it over fewer ranks, or only split larger matrices.";
    case fill_the_stages:
      return "Try {flags}, so that every stage has a query to work on.";
    case even_layers:
      return "The {n} layers do not divide evenly over {m} stages: choose --procs so that they do.";
    case help_rank:
      return "Give rank {n} more units or a device of its own.";
    case help_stage:
      return "Give stage {n} more units or a device of its own.";
  }
  return {};
}

std::string text_of(const workloads::advice& advice) {
  std::vector<std::string> options;
  for (const setting_changes& option : advice.options) {
    std::string& flags = options.emplace_back();
    for (const auto& [name, value] : option) {
      flags += fmt::format("{}--{} {}", flags.empty() ? "" : " ", name, value);
    }
  }
  const auto [n, m] = advice.amounts;
  // Where sharing is ruled out, the first amount is how full the resource is.
  const std::string sharing = n >= full_share
                                  ? "Sharing cannot add throughput:"
                                  : fmt::format("Sharing can add about {} at most; beyond that,",
                                                percent_text((1 / std::max(n, 0.01)) - 1));
  return fmt::format(fmt::runtime(pattern_of(advice.kind)),
                     fmt::arg("flags", joined(options, " or ")),
                     fmt::arg("either", joined(options, ", or ")),
                     fmt::arg("prefix", options.empty() ? "" : options.front() + ", with "),
                     fmt::arg("sharing", sharing), fmt::arg("n", n), fmt::arg("m", m));
}

}  // namespace

std::string advice_text(std::span<const workloads::advice> advice) {
  std::vector<std::string> sentences;
  for (const workloads::advice& each : advice) {
    sentences.push_back(text_of(each));
  }
  return joined(sentences, " ");
}

}  // namespace cotenant::analysis
