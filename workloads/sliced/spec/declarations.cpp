#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "model/settings/declare.hpp"
#include "workloads/shared_settings.hpp"
#include "workloads/sliced/sliced_settings.hpp"

namespace cotenant::workloads {

namespace {

struct slice_choice {
  static slice_request parse(std::string_view text) {
    if (const auto rule = enum_named<slice_rule>(canonical_name(text))) {
      return {.rule = *rule};
    }
    return {.rule = slice_rule::count, .count = codec::integer{1, 65536}.parse(text)};
  }
  static std::optional<std::int64_t> number(const slice_request& value) {
    return value.rule == slice_rule::count ? value.count : std::nullopt;
  }
  static std::string text(const slice_request& value) {
    return value.rule == slice_rule::count ? std::to_string(value.count.value_or(0))
                                           : std::string{name_of(value.rule)};
  }
  static std::string allowed() { return "streams, auto, 1 to 65536"; }
};

struct host_share_choice {
  static host_share_request parse(std::string_view text) {
    if (canonical_name(text) == "auto") {
      return {.is_automatic = true};
    }
    return {.percent = codec::whole_percentage{{0, most_host_percent}}.parse(text)};
  }
  static std::string text(const host_share_request& value) {
    return value.is_automatic ? "auto" : fmt::format("{}%", value.percent.value_or(0));
  }
  static std::string allowed() {
    return fmt::format("auto, a whole percentage from 0% to {}%", most_host_percent);
  }
};

}  // namespace

std::vector<setting_spec> declare_sliced_settings() {
  using own = sliced_settings;
  constexpr std::string_view built_in = "workload add or matmul";
  return {
      declare(&own::streams, codec::integer{1, 4096},
              {.name = "streams",
               .default_text = "2",
               .help = "Streams per query in flight.",
               .needs = built_in,
               .axis = {.resource = resource_kind::helps, .down_rank = 80},
               .shown = shown_when::always}),
      declare(&own::kind, codec::choice<stream_kind>{},
              {.name = "stream-kind",
               .default_text = "custom",
               .help = "Which streams carry the work. default is the null stream; custom streams "
                       "are created with no flags.",
               .needs = built_in,
               .axis = {.across_rank = 20},
               .shown = shown_when::always}),
      declare_repeated(
          &own::priorities, codec::comma_list<codec::priority>{},
          {.name = "priorities",
           .default_text = "high,low",
           .help = "Dealt over a worker's streams in turn; implies stream-kind priority. Repeat it "
                   "to deal different lists over the workers. On CUDA low equals normal.",
           .needs = "stream-kind priority",
           .applies =
               [](const model::settings& settings) {
                 return settings.own<own>().kind == stream_kind::priority;
               },
           .shown = shown_when::always,
           .implies = {{"stream-kind", "priority"}}}),
      declare_size(&own::size),
      declare(&own::slices, slice_choice{},
              {.name = "slices",
               .default_text = "streams",
               .help = "Pieces of a query, dealt over the streams. The default holds for every "
                       "stream kind; when comparing by streams it is the largest of them. auto "
                       "chooses them, and their taper, from the measured link and cost of a call.",
               .needs = built_in,
               .axis = {.resource = resource_kind::helps, .down_rank = 60},
               .follows = "streams"}),
      declare(&own::taper, codec::whole_percentage{{10, 100}},
              {.name = "taper",
               .default_text = "100",
               .help = "Each slice's length in percent of the one before. A short last slice "
                       "leaves less to download when nothing is left to upload.",
               .needs = "workload add or matmul, and slices other than auto",
               .applies =
                   [](const model::settings& settings) {
                     return !settings.own<own>().slices_itself();
                   }}),
      declare(&own::order, codec::choice<issue_order>{},
              {.name = "order",
               .default_text = "depth-first",
               .help = "Issue slice by slice, or stage by stage; by-engine uses one stream each "
                       "for upload, compute and download, chained by events.",
               .needs = built_in}),
      declare(&own::null_op, codec::choice<null_stream_op>{},
              {.name = "null-stream-op",
               .default_text = "none",
               .help = "One small operation on the null stream between slices: the default-stream "
                       "trap, which non-blocking streams escape.",
               .needs = built_in}),
      declare(&own::memory, codec::choice<memory_kind>{},
              {.name = "memory",
               .default_text = "pinned",
               .help = "Where the vectors live. mapped: kernels use host memory directly. "
                       "resident: no transfers.",
               .needs = built_in,
               .effect = work_effect::moves,
               .shown = shown_when::always}),
      declare(
          &own::uploads, codec::choice<upload_mode>{},
          {.name = "uploads",
           .default_text = "separate",
           .help = "A copy for each of a slice's two inputs, or one strided copy for both.",
           .needs = "workload add or matmul, with memory pinned or pageable",
           .applies =
               [](const model::settings& settings) { return settings.own<own>().makes_copies(); }}),
      declare_inflight(&own::inflight),
      declare(&own::refill, codec::truth{},
              {.name = "refill",
               .default_text = "false",
               .help = "The host rewrites all inputs for each query. With inflight 2 this is "
                       "double buffering.",
               .shape = setting_shape::flag,
               .needs = built_in}),
      declare(&own::submit, codec::choice<submit_mode>{},
              {.name = "submit",
               .default_text = "streams",
               .help = "How a query is issued: call by call; as one captured graph; or through a "
                       "ring in mapped memory to a kernel that stays on the device.",
               .needs = built_in}),
      declare(&own::host_share, host_share_choice{},
              {.name = "host-share",
               .default_text = "0%",
               .help = "The part of each query that the worker's own thread computes while the "
                       "device does the rest. auto measures both, and balances them.",
               .needs = built_in,
               .effect = work_effect::moves,
               .axis = {.down_rank = 25}}),
  };
}

}  // namespace cotenant::workloads
