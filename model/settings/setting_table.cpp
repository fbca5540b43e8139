#include "model/settings/setting_table.hpp"

#include <algorithm>
#include <chrono>
#include <type_traits>

#include <fmt/format.h>

#include "model/settings/codecs.hpp"
#include "model/support/json.hpp"

namespace cotenant::inline model {
namespace {

/// Numbers stay numbers in JSON; everything else is the text that the flag would take.
template <class T>
json typed_json(const T& value, const std::string& text) {
  if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::vector<int>>) {
    return value;
  } else if constexpr (std::is_same_v<T, std::optional<int>>) {
    return value ? json(*value) : json(text);
  } else if constexpr (std::is_same_v<T, load_rate>) {
    return value.rule == rate_rule::fixed ? json(value.qps) : json(text);
  } else if constexpr (std::is_same_v<T, slice_request>) {
    return value.rule == slice_rule::count ? as_json(value.count) : json(text);
  } else if constexpr (std::is_same_v<T, unit_request>) {
    return value.rule == unit_rule::count ? json(static_cast<int>(value.amount)) : json(text);
  } else {
    return text;
  }
}

template <class T, class Codec>
setting_spec declare(T settings::* member, Codec form, setting_spec spec) {
  spec.allowed = form.allowed();
  spec.set = [=, name = spec.name](model::settings& settings, const setting_text& text) {
    settings.*member = codec::parse_as(name, form, joined(text, ","));
  };
  spec.get = [=](const model::settings& settings) {
    return setting_text{form.text(settings.*member)};
  };
  spec.get_json = [=](const model::settings& settings) {
    return typed_json(settings.*member, form.text(settings.*member));
  };
  return spec;
}

template <class T, class Codec>
setting_spec declare_repeated(std::vector<T> settings::* member, Codec form, setting_spec spec) {
  const bool may_be_empty = spec.default_text == "none";
  spec.shape = setting_shape::repeated;
  spec.allowed = (may_be_empty ? "none, " : "") + form.allowed();
  spec.set = [=, name = spec.name](model::settings& settings, const setting_text& text) {
    (settings.*member).clear();
    if (may_be_empty && (text.empty() || (text.size() == 1 && canonical_name(text[0]) == "none"))) {
      return;
    }
    for (const auto& piece : text.empty() ? setting_text{""} : text) {
      (settings.*member).push_back(codec::parse_as(name, form, piece));
    }
  };
  spec.get = [=](const model::settings& settings) {
    setting_text text;
    for (const auto& value : settings.*member) {
      text.push_back(form.text(value));
    }
    return text;
  };
  spec.get_json = [get = spec.get](const model::settings& settings) { return json(get(settings)); };
  return spec;
}

std::vector<setting_spec> declare_settings() {
  using namespace codec;
  using namespace std::chrono_literals;
  constexpr auto scenario = setting_scope::scenario;
  constexpr auto method = setting_scope::method;
  const auto under_mps = [](const model::settings& settings) { return settings.under_mps(); };
  constexpr std::string_view built_in = "a built-in workload";
  const auto pipelined = [](const model::settings& settings) { return !settings.own_program(); };
  const auto adds = [](const model::settings& settings) {
    return !settings.own_program() && settings.workload == workload_kind::add;
  };
  return {
      declare(&settings::procs, integer{1, 1024},
              {.name = "procs", .default_text = "1", .help = "Workers."}),
      declare(&settings::streams, integer{1, 4096},
              {.name = "streams",
               .default_text = "2",
               .help = "Streams per query in flight.",
               .needs = built_in,
               .applies = pipelined}),
      declare(&settings::kind, choice<stream_kind>{},
              {.name = "stream-kind",
               .default_text = "custom",
               .help = "Which streams carry the work. default is the null stream; custom streams "
                       "are created with no flags.",
               .needs = built_in,
               .applies = pipelined}),
      declare_repeated(
          &settings::priorities, comma_list<priority>{},
          {.name = "priorities",
           .default_text = "high,low",
           .help = "Dealt over a worker's streams in turn; implies stream-kind priority. Repeat it "
                   "to deal different lists over the workers. On CUDA low equals normal.",
           .needs = "stream-kind priority",
           .applies =
               [](const model::settings& settings) {
                 return !settings.own_program() && settings.kind == stream_kind::priority;
               }}),
      declare(&settings::cus, unit_count{},
              {.name = "cus",
               .default_text = "all",
               .help = "Compute units per worker. Workers get different units while the device has "
                       "enough. A count rounds up; split and percentages round down; rest divides "
                       "what other tenants leave."}),
      declare_repeated(
          &settings::cu_masks, unit_mask{},
          {.name = "cu-mask",
           .default_text = "none",
           .help = "Explicit compute units. Repeat it to deal different masks over the workers."}),
      declare(&settings::hw_queues, or_word<integer>{"runtime", {1, 128}},
              {.name = "hw-queues",
               .default_text = "runtime",
               .help = "Hardware queues per process: CUDA_DEVICE_MAX_CONNECTIONS (at most 32), "
                       "GPU_MAX_HW_QUEUES, or the host's queue threads."}),
      declare(&settings::sharing, choice<sharing_mode>{},
              {.name = "sharing",
               .default_text = "processes",
               .help = "Separate processes; clients of a private MPS daemon, or of the site's; or "
                       "threads of one process, which share its queues and null stream.",
               .scope = scenario}),
      declare(&settings::mps_percent, whole_percentage{{1, 100}},
              {.name = "mps-percent",
               .default_text = "100",
               .help = "Each MPS client's ceiling on the device's threads.",
               .needs = "sharing mps or mps-existing",
               .applies = under_mps}),
      declare(&settings::mps_priority, choice<mps_level>{},
              {.name = "mps-priority",
               .default_text = "normal",
               .help = "Each MPS client's priority. There is none above normal.",
               .needs = "sharing mps or mps-existing",
               .applies = under_mps}),
      declare(&settings::backend, choice<backend_kind>{},
              {.name = "backend",
               .default_text = "auto",
               .help = "auto takes the GPU, and the host CPU only on a machine that has none."}),
      declare(&settings::devices, comma_list<integer>{{0, 1023}},
              {.name = "devices",
               .default_text = "0",
               .help = "Workers are dealt over these devices in turn.",
               .shape = setting_shape::list}),
      declare_repeated(&settings::env, variable{},
                       {.name = "env",
                        .default_text = "none",
                        .help = "An environment variable for the workers. Repeatable."}),
      declare_repeated(&settings::command, argument{},
                       {.name = "command",
                        .default_text = "none",
                        .help = "Your own program as the worker; on the command line, put it last, "
                                "after --. It never passes through a shell."}),
      declare_repeated(
          &settings::params, variable{},
          {.name = "param",
           .default_text = "none",
           .help =
               "Fills {NAME} in the command. Repeatable; here a comma list of values is an axis.",
           .needs = "a command",
           .applies = [](const model::settings& settings) { return settings.own_program(); }}),
      declare(&settings::workload, choice<workload_kind>{},
              {.name = "workload",
               .default_text = "add",
               .help = "c = a + b, or a batch of matrix products c = a x b, on float32.",
               .needs = built_in,
               .applies = pipelined}),
      declare(&settings::matrix, integer{4, 16384},
              {.name = "matrix",
               .default_text = "256",
               .help = "The side of each matrix; size must be a multiple of its square.",
               .needs = "workload matmul",
               .applies =
                   [](const model::settings& settings) {
                     return !settings.own_program() && settings.workload == workload_kind::matmul;
                   }}),
      declare(&settings::size, vector_size{64LL << 30},
              {.name = "size",
               .default_text = "1Mi",
               .help = "Length of each of a query's three vectors.",
               .needs = built_in,
               .applies = pipelined}),
      declare(&settings::slices, slice_choice{},
              {.name = "slices",
               .default_text = "streams",
               .help = "Pieces of a query, dealt over the streams. The default holds for every "
                       "stream kind; when comparing by streams it is the largest of them. auto "
                       "chooses them, and their taper, from the measured link and cost of a call.",
               .needs = built_in,
               .applies = pipelined}),
      declare(&settings::taper, whole_percentage{{10, 100}},
              {.name = "taper",
               .default_text = "100",
               .help = "Each slice's length in percent of the one before. A short last slice "
                       "leaves less to download when nothing is left to upload.",
               .needs = "a built-in workload, and slices other than auto",
               .applies =
                   [](const model::settings& settings) {
                     return !settings.own_program() && !settings.slices_itself();
                   }}),
      declare(&settings::kernels, integer{1, 1024},
              {.name = "kernels",
               .default_text = "1",
               .help = "Dependent kernels per slice, back to back.",
               .needs = "workload add",
               .applies = adds}),
      declare(&settings::intensity, integer{0, 10'000'000},
              {.name = "intensity",
               .default_text = "0",
               .help = "Extra dependent multiply-adds per element in each kernel.",
               .needs = "workload add",
               .applies = adds}),
      declare(&settings::order, choice<issue_order>{},
              {.name = "order",
               .default_text = "depth-first",
               .help = "Issue slice by slice, or stage by stage; by-engine uses one stream each "
                       "for upload, compute and download, chained by events.",
               .needs = built_in,
               .applies = pipelined}),
      declare(&settings::null_op, choice<null_stream_op>{},
              {.name = "null-stream-op",
               .default_text = "none",
               .help = "One small operation on the null stream between slices: the default-stream "
                       "trap, which non-blocking streams escape.",
               .needs = built_in,
               .applies = pipelined}),
      declare(&settings::memory, choice<memory_kind>{},
              {.name = "memory",
               .default_text = "pinned",
               .help = "Where the vectors live. mapped: kernels use host memory directly. "
                       "resident: no transfers.",
               .needs = built_in,
               .applies = pipelined}),
      declare(&settings::uploads, choice<upload_mode>{},
              {.name = "uploads",
               .default_text = "separate",
               .help = "A copy for each of a slice's two inputs, or one strided copy for both.",
               .needs = "a built-in workload, with memory pinned or pageable",
               .applies =
                   [](const model::settings& settings) {
                     return !settings.own_program() && settings.makes_copies();
                   }}),
      declare(&settings::inflight, integer{1, 256},
              {.name = "inflight",
               .default_text = "1",
               .help = "Queries in flight per worker, each with its own buffers and streams.",
               .needs = built_in,
               .applies = pipelined}),
      declare(&settings::refill, truth{},
              {.name = "refill",
               .default_text = "false",
               .help = "The host rewrites all inputs for each query. With inflight 2 this is "
                       "double buffering.",
               .shape = setting_shape::flag,
               .needs = built_in,
               .applies = pipelined}),
      declare(&settings::submit, choice<submit_mode>{},
              {.name = "submit",
               .default_text = "streams",
               .help = "How a query is issued: call by call; as one captured graph; or through a "
                       "ring in mapped memory to a kernel that stays on the device.",
               .needs = built_in,
               .applies = pipelined}),
      declare(
          &settings::wait, choice<wait_mode>{},
          {.name = "wait", .default_text = "spin", .help = "How the host waits for the device."}),
      declare(&settings::rate, query_rate{},
              {.name = "rate",
               .default_text = "closed",
               .help = "The tenant's queries per second, divided evenly over its workers. closed "
                       "starts each as the last ends; max seeks the highest that meets slo-p99."}),
      declare(&settings::arrival, choice<arrival_kind>{},
              {.name = "arrival",
               .default_text = "poisson",
               .help = "How arrivals are spaced.",
               .needs = "a rate",
               .applies = [](const model::settings& settings) { return settings.paced(); }}),
      declare(&settings::slo_p99, or_word<time_span>{"none", {1us, 1h}},
              {.name = "slo-p99",
               .default_text = "none",
               .help = "A target for the p99 latency. If it is missed, the exit status is 3."}),
      declare(&settings::duration, time_span{1ms, 24h},
              {.name = "duration",
               .default_text = "1s",
               .help = "Length of the measured window; 10s with a command.",
               .scope = scenario}),
      declare(&settings::warmup, time_span{0s, 1h},
              {.name = "warmup",
               .default_text = "200ms",
               .help = "Uncounted running before the window; with a command, 2s and 20 queries.",
               .scope = scenario}),
      declare(&settings::repeats, integer{1, 10'000},
              {.name = "repeats",
               .default_text = "3",
               .help = "Trials per point, each with fresh processes; 5 in compare.",
               .scope = method}),
      declare(
          &settings::target_ci_percent, or_word<percentage>{"none", {0.01, 50}},
          {.name = "target-ci",
           .default_text = "none",
           .help = "Choose the repeats, from a discarded pilot, so that the 95% interval of QPS is "
                   "about this narrow: at least repeats, and at most 50 unless repeats is more.",
           .scope = method}),
      declare(&settings::seed, whole_number<std::int64_t>{0, 1LL << 53},
              {.name = "seed",
               .default_text = "1",
               .help = "Seeds the inputs and the order of trials.",
               .scope = method}),
      declare(&settings::timeout, or_word<time_span>{"auto", {10ms, 24h}},
              {.name = "timeout",
               .default_text = "auto",
               .help = "How long a worker may take over one phase or query. auto grows with the "
                       "workers and their work.",
               .scope = method}),
  };
}

std::string scalar_text(const json& value) {
  return value.is_string() ? value.get<std::string>() : dump_json(value);
}

}  // namespace

std::string setting_spec::display(const model::settings& settings) const {
  const setting_text text = get(settings);
  return text.empty() ? "none" : joined(text, name == "command" ? " " : " / ");
}

const std::vector<setting_spec>& setting_table() {
  static const std::vector<setting_spec> table = declare_settings();
  return table;
}

std::vector<std::string> setting_names() {
  std::vector<std::string> all;
  for (const auto& spec : setting_table()) {
    all.emplace_back(spec.name);
  }
  return all;
}

const setting_spec* find_setting(std::string_view name) {
  const auto found = std::ranges::find(setting_table(), canonical_name(name), &setting_spec::name);
  return found == setting_table().end() ? nullptr : &*found;
}

const setting_spec& setting_named(std::string_view name) {
  if (const auto* spec = find_setting(name)) {
    return *spec;
  }
  const auto nearest = nearest_name(name, setting_names());
  throw input_error(fmt::format("there is no setting {}{}", in_quotes(name),
                                nearest ? "; did you mean " + *nearest + "?" : ""));
}

const model::settings& default_settings() {
  static const model::settings defaults = [] {
    model::settings settings;
    for (const auto& spec : setting_table()) {
      spec.set(settings, {std::string{spec.default_text}});
    }
    return settings;
  }();
  return defaults;
}

void to_json(json& object, const model::settings& settings) {
  for (const auto& spec : setting_table()) {
    object[std::string{spec.name}] =
        spec.applies(settings) ? spec.get_json(settings) : json(nullptr);
  }
}

void from_json(const json& object, model::settings& settings) {
  settings = default_settings();
  for (const auto& [name, value] : object.get_ref<const json::object_t&>()) {
    if (value.is_null()) {
      continue;
    }
    setting_text text;
    for (const auto& piece : value) {
      text.push_back(scalar_text(piece));  // a scalar iterates as itself
    }
    setting_named(name).set(settings, text);
  }
}

}  // namespace cotenant::inline model
