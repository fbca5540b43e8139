// What the sliced pipeline's settings can do about each bottleneck.

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "workloads/sliced/spec/sliced_spec.hpp"

namespace cotenant::workloads {

namespace {

/// Advice that proposes no setting. This change tests it.
relief tested_by(advice_kind kind, const std::string& name, const std::string& value,
                 double expected_ratio = remedy{}.expected_ratio) {
  return {.advice = {{kind}},
          .remedies = {{.changes = {{name, value}}, .expected_ratio = expected_ratio}}};
}

/// Mapped memory crosses the link each time that it is read, and leaves no copies to order.
bool suits_mapped_memory(const pipeline_settings& settings) {
  return settings.order != issue_order::by_engine && settings.kernels == 1 &&
         !settings.rereads_inputs;
}

/// The one change that takes most calls, or waits, out of a query.
relief fewer_calls(const pipeline_settings& settings) {
  if (settings.submit == submit_mode::graph && settings.inflight == 1) {
    return by_setting(advice_kind::hide_the_wait, "inflight", "4");
  }
  if (settings.null_op != null_stream_op::none && settings.slice_count() > 1) {
    return by_setting(advice_kind::no_null_operation, "null-stream-op", "none");
  }
  const bool would_map = settings.makes_copies() && suits_mapped_memory(settings);
  if (settings.slice_count() > 1) {
    return by_setting(would_map ? advice_kind::one_mapped_slice : advice_kind::one_slice, "slices",
                      "1");
  }
  if (would_map) {
    return by_setting(advice_kind::no_copies, "memory", "mapped");
  }
  if (settings.kernels > 1) {
    return tested_by(advice_kind::fuse_kernels, "kernels", "1");
  }
  if (settings.inflight == 1) {
    return by_setting(advice_kind::hide_the_wait, "inflight", "4");
  }
  if (settings.memory == memory_kind::mapped && settings.has_resident_kernel &&
      settings.creates_streams()) {
    return by_setting(advice_kind::no_calls, "submit", "ring");
  }
  // Nothing is left to remove, so the test is that twice the calls for the same data are slower.
  return tested_by(advice_kind::larger_queries, "slices", "2", 1 / gain_from_half_the_load);
}

relief overlapped_stages(const pipeline_settings& settings) {
  const int count = std::max(settings.slice_count(), std::min(settings.most_slices(), 4));
  if (count < 2) {
    return by_setting(advice_kind::too_small_to_slice, "inflight", "4");
  }
  setting_changes changes{{"streams", "4"}, {"slices", std::to_string(count)}};
  if (!settings.creates_streams()) {
    changes.insert(changes.begin(), {"stream-kind", "non-blocking"});
  }
  return {.advice = {{advice_kind::try_settings, {changes}}}, .remedies = {{changes}}};
}

}  // namespace

relief sliced_spec::relieve(bottleneck limit, const model::settings& settings) const {
  const pipeline_settings own = pipeline_of(settings);
  const remedy half_the_size{{{"size", std::to_string(settings.own<sliced_settings>().size / 2)}},
                             gain_from_half_the_load};
  const remedy half_the_work{half_the_arithmetic(settings), gain_from_half_the_load};
  switch (limit) {
    case bottleneck::link:
      return {.advice = {{own.slice_count() > 4 ? advice_kind::fill_the_link_unsliced
                                                : advice_kind::fill_the_link}},
              .remedies = {{{{"memory", "resident"}}, gain_from_half_the_load}, half_the_size}};
    case bottleneck::device_memory:
      return {.remedies = {half_the_size}};
    case bottleneck::arithmetic:
      return {.remedies = {half_the_work}};
    case bottleneck::calls:
      return fewer_calls(own);
    case bottleneck::input_rewriting:
      return tested_by(
          own.inflight == 1 ? advice_kind::rewrite_meanwhile : advice_kind::more_writers, "refill",
          "false");
    case bottleneck::pageable_copies:
      return by_setting(advice_kind::try_settings, "memory", "pinned");
    case bottleneck::queue_stalls:
      return {.remedies = {{.changes = {{"order", "breadth-first"}}}}};
    case bottleneck::serial_stages:
      return overlapped_stages(own);
    case bottleneck::null_stream:
      return by_setting(advice_kind::leave_the_null_stream, "stream-kind", "non-blocking");
    case bottleneck::dependency_chain:
      return {.advice = {{advice_kind::room_for_queries}}, .remedies = {half_the_work}};
    case bottleneck::blocked_copies:
      return suits_mapped_memory(own) ? by_setting(advice_kind::map_memory, "memory", "mapped")
                                      : relief{.advice = {{advice_kind::neighbour_copies_less}}};
    case bottleneck::starvation:
      if (own.kind != stream_kind::priority) {
        return {};
      }
      return {.advice = {{advice_kind::equal_priorities}},
              .remedies = {{.changes = {{"priorities", "normal"}},
                            .changes_to_others = {{"priorities", "normal"}}}}};
    case bottleneck::host_part:
      return tested_by(
          own.host_share.is_automatic ? advice_kind::more_cpus_take_part
                                      : advice_kind::balance_the_host,
          "host-share", fmt::format("{}%", own.host_share.percent.value_or(0) / 2),
          own.host_share.is_automatic ? 1 / remedy{}.expected_ratio : remedy{}.expected_ratio);
    default:
      break;
  }
  return {.advice = {{own.submit == submit_mode::streams ? advice_kind::record_a_timeline
                                                         : advice_kind::let_tune_search}}};
}

}  // namespace cotenant::workloads
