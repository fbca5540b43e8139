// What the sliced pipeline's settings can do about each bottleneck.

#include <algorithm>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "workloads/sliced/spec/sliced_spec.hpp"

namespace cotenant::workloads {

namespace {

relief by_setting(const std::string& name, const std::string& value, std::string advice,
                  double expected_ratio = remedy{}.expected_ratio) {
  return {.advice = std::move(advice),
          .remedies = {{.changes = {{name, value}}, .expected_ratio = expected_ratio}}};
}

/// Mapped memory crosses the link each time that it is read, and leaves no copies to order.
bool suits_mapped_memory(const pipeline_settings& settings) {
  return settings.order != issue_order::by_engine && settings.kernels == 1 &&
         !settings.rereads_inputs;
}

/// The one change that takes most calls, or waits, out of a query.
relief fewer_calls(const pipeline_settings& settings) {
  const std::string hide_the_wait = "Hide the wait with --inflight 4, or use larger queries.";
  if (settings.submit == submit_mode::graph && settings.inflight == 1) {
    return by_setting("inflight", "4", hide_the_wait);
  }
  if (settings.null_op != null_stream_op::none && settings.slice_count() > 1) {
    return by_setting("null-stream-op", "none", "Make fewer calls: try --null-stream-op none.");
  }
  const bool would_map = settings.makes_copies() && suits_mapped_memory(settings);
  if (settings.slice_count() > 1) {
    return by_setting("slices", "1",
                      fmt::format("Make fewer calls: try --slices 1,{} or larger queries.",
                                  would_map ? " --memory mapped," : ""));
  }
  if (would_map) {
    return by_setting("memory", "mapped",
                      "Make fewer calls: try --memory mapped or larger queries; or hide the wait "
                      "with --inflight 4.");
  }
  if (settings.kernels > 1) {
    return by_setting("kernels", "1", "Make fewer calls: fuse the kernels, or use larger queries.");
  }
  if (settings.inflight == 1) {
    return by_setting("inflight", "4", hide_the_wait);
  }
  if (settings.memory == memory_kind::mapped && settings.has_resident_kernel &&
      settings.creates_streams()) {
    return by_setting("submit", "ring",
                      "Make no calls at all: try --submit ring; or use larger queries.");
  }
  // Nothing is left to remove, so the test is that twice the calls for the same data are slower.
  return by_setting("slices", "2", "Use larger queries, or more workers with --sharing mps.",
                    1 / gain_from_half_the_load);
}

relief around_the_copy_engine(const pipeline_settings& settings) {
  const std::string shorter =
      "copy in shorter pieces, since a copy cannot overtake one that has begun.";
  if (!suits_mapped_memory(settings)) {
    return {.advice = "Have the other tenant " + shorter};
  }
  return by_setting(
      "memory", "mapped",
      "Try --memory mapped for it, which needs no copy engine; or have the other tenant " +
          shorter);
}

relief overlapped_stages(const pipeline_settings& settings) {
  const int count = std::max(settings.slice_count(), std::min(settings.most_slices(), 4));
  if (count < 2) {
    return by_setting("inflight", "4", "Try --inflight 4, since a query is too small to slice.");
  }
  const std::string slices = std::to_string(count);
  const std::string kind{settings.creates_streams() ? name_of(settings.kind) : "non-blocking"};
  return {.advice =
              fmt::format("Try {}--streams 4 --slices {}.",
                          settings.creates_streams() ? "" : "--stream-kind non-blocking ", slices),
          .remedies = {{{{"stream-kind", kind}, {"streams", "4"}, {"slices", slices}}}}};
}

}  // namespace

relief sliced_spec::relieve(bottleneck limit, const model::settings& settings) const {
  const pipeline_settings own = pipeline_of(settings);
  const remedy half_the_size{{{"size", std::to_string(settings.own<sliced_settings>().size / 2)}},
                             gain_from_half_the_load};
  const remedy less_arithmetic{half_the_arithmetic(settings), gain_from_half_the_load};
  switch (limit) {
    case bottleneck::link:
      return {.advice = fmt::format(
                  "{} in flight may fill the rest; beyond that, move fewer bytes.",
                  own.slice_count() > 4 ? "Fewer slices or more queries" : "More queries"),
              .remedies = {{{{"memory", "resident"}}, gain_from_half_the_load}, half_the_size}};
    case bottleneck::device_memory:
      return {.remedies = {half_the_size}};
    case bottleneck::arithmetic:
      return {.remedies = {less_arithmetic}};
    case bottleneck::calls:
      return fewer_calls(own);
    case bottleneck::input_rewriting:
      return by_setting("refill", "false",
                        own.inflight == 1
                            ? "Try --inflight 2, so that it does so while the device works."
                            : "Use more workers, so that more CPUs share the writing.");
    case bottleneck::pageable_copies:
      return by_setting("memory", "pinned", "Try --memory pinned.");
    case bottleneck::queue_stalls:
      return by_setting("order", "breadth-first", "");
    case bottleneck::serial_stages:
      return overlapped_stages(own);
    case bottleneck::null_stream:
      return by_setting("stream-kind", "non-blocking",
                        "Try --stream-kind non-blocking, or keep work off the default stream.");
    case bottleneck::dependency_chain:
      return {
          .advice = "The device has room: try more --inflight, or more workers with --sharing mps.",
          .remedies = {less_arithmetic}};
    case bottleneck::blocked_copies:
      return around_the_copy_engine(own);
    case bottleneck::starvation:
      if (own.kind != stream_kind::priority) {
        return {};
      }
      return {.advice = "Give the tenants equal priorities, or give it units of its own with cus.",
              .remedies = {{.changes = {{"priorities", "normal"}},
                            .changes_to_others = {{"priorities", "normal"}}}}};
    case bottleneck::host_part:
      return by_setting(
          "host-share", fmt::format("{}%", own.host_share.percent.value_or(0) / 2),
          own.host_share.is_automatic ? "Use more workers, so that more CPUs take part."
                                      : "Try --host-share auto.",
          own.host_share.is_automatic ? 1 / remedy{}.expected_ratio : remedy{}.expected_ratio);
    default:
      break;
  }
  return {.advice = own.submit == submit_mode::streams
                        ? "See where it goes with --trace FILE."
                        : "Try more --inflight, or let `launcher tune` search."};
}

}  // namespace cotenant::workloads
