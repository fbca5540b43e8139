#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <typeindex>
#include <vector>

#include "model/support/names.hpp"
#include "model/support/quantities.hpp"
#include "model/support/text.hpp"
#include "model/support/unit_set.hpp"

namespace cotenant::inline model {

enum class stream_kind : std::uint8_t { custom, null_stream, priority, non_blocking, per_thread };
constexpr auto names_of(stream_kind) {
  return names("custom", "default", "priority", "non-blocking", "per-thread");
}

enum class sharing_mode : std::uint8_t { processes, mps, mps_existing, threads };
constexpr auto names_of(sharing_mode) {
  return names("processes", "mps", "mps-existing", "threads");
}

enum class mps_level : std::uint8_t { normal, low };
constexpr auto names_of(mps_level) { return names("normal", "low"); }

enum class backend_kind : std::uint8_t { automatic, cuda, hip, host };
constexpr auto names_of(backend_kind) { return names("auto", "cuda", "hip", "host"); }

enum class wait_mode : std::uint8_t { spin, block };
constexpr auto names_of(wait_mode) { return names("spin", "block"); }

enum class priority_level : std::uint8_t { high, normal, low, number };
constexpr auto names_of(priority_level) { return names("high", "normal", "low"); }

/// A named level, which each device maps onto its own range, or the runtime's own number.
struct stream_priority {
  priority_level level = priority_level::normal;
  int number = 0;
};

enum class unit_rule : std::uint8_t { all, split, rest, count, percent };
constexpr auto names_of(unit_rule) { return names("all", "split", "rest"); }

/// How many compute units each worker asks for.
struct unit_request {
  unit_rule rule = unit_rule::all;
  double amount = 0;
};

enum class arrival_kind : std::uint8_t { poisson, uniform };
constexpr auto names_of(arrival_kind) { return names("poisson", "uniform"); }

/// Whether each worker has a queue of its own, or a tenant's workers share one.
enum class dispatch_mode : std::uint8_t { split, shared };
constexpr auto names_of(dispatch_mode) { return names("split", "shared"); }

/// How much one start of the workers may serve. Later values allow more.
enum class reuse_mode : std::uint8_t { none, windows, workers };
constexpr auto names_of(reuse_mode) { return names("none", "windows", "workers"); }

enum class observe_mode : std::uint8_t { on, off };
constexpr auto names_of(observe_mode) { return names("on", "off"); }

enum class figure_source : std::uint8_t { measured, predicted };
constexpr auto names_of(figure_source) { return names("measured", "predicted"); }

enum class rate_rule : std::uint8_t { closed, most, fixed };
constexpr auto names_of(rate_rule) { return names("closed", "max"); }

/// When a tenant's queries arrive.
struct load_rate {
  static constexpr double least_qps = 0.01;  ///< Other than 0.

  rate_rule rule = rate_rule::closed;
  double qps = 0;
};

/// Whether workers load at the same time, or each once the one before is ready.
enum class start_order : std::uint8_t { together, in_turn };
constexpr auto names_of(start_order) { return names("together", "in-turn"); }

enum class score_direction : std::uint8_t { higher, lower };
constexpr auto names_of(score_direction) { return names("higher", "lower"); }

/// How a trace writes its times. `automatic` takes dates, and a unit from the column's name.
enum class time_format : std::uint8_t {
  automatic,
  dates,
  s,
  ms,
  us,
  ns,
  gaps_s,
  gaps_ms,
  gaps_us,
  gaps_ns
};
constexpr auto names_of(time_format) {
  return names("auto", "dates", "s", "ms", "us", "ns", "gaps-s", "gaps-ms", "gaps-us", "gaps-ns");
}

/// The part of a trace that is played. Its times are the trace's own, before any change of speed.
struct trace_facts {
  std::uint64_t arrivals = 0;
  double length_s = 0;
  std::uint64_t first_row = 0;
  std::uint64_t all_arrivals = 0;  ///< Those of the whole trace.
  double from_s = 0;  ///< Its start, after the trace's. Below 0 if another tenant's begins earlier.
  double pause_s = 0;         ///< The wait after its end, while another tenant's goes on.
  double spread_s = 0;        ///< The interval within which its arrivals were spread, or 0.
  std::string likely_counts;  ///< An unused column that looks like the counts of intervals.

  [[nodiscard]] double mean_rate() const { return static_cast<double>(arrivals) / length_s; }
};

/// What the files that a tenant's settings name held when the run was planned.
struct input_facts {
  std::map<std::string, std::string> checksums;  ///< By the name of the setting.
  /// The columns and keys that nothing reads, by the name of the setting.
  std::map<std::string, std::vector<std::string>> unused;
  std::optional<trace_facts> trace;
};

/// Whether a worker creates streams of this kind, rather than using one that the runtime provides.
constexpr bool is_created(stream_kind kind) {
  return kind != stream_kind::null_stream && kind != stream_kind::per_thread;
}

/// One piece of `slo`: a limit for a percentile, such as latency:p95, or for any figure.
struct figure_target {
  std::string figure;
  std::string limit;  ///< As it was written, since only the figure knows its unit.
};

enum class latency_kind : std::uint8_t { whole, first_token, token_gap };
constexpr auto names_of(latency_kind) { return names("latency", "first-token", "token-gap"); }
constexpr std::size_t latency_kinds = 3;

/// A limit for a percentile of a latency.
struct latency_target {
  std::string name;  ///< The setting that gives it, or its part of `slo`, such as "latency:p95".
  latency_kind kind{};
  double percent = 99;
  nanoseconds limit{};

  [[nodiscard]] double limit_ms() const { return to_seconds(limit) * 1e3; }
  /// The share of the queries that may take longer.
  [[nodiscard]] double tail() const { return (100 - percent) / 100; }
};

/// The length of a warm-up or of a window. One that grows lasts at least so long, and is written
/// with a plus, as in 3s+. Assigning a plain time to it fixes it.
struct window_length : nanoseconds {
  bool grows = false;

  window_length() : nanoseconds(0) {}
  template <class Count, class Unit>
  // NOLINTNEXTLINE(google-explicit-constructor): any time is a fixed length
  window_length(std::chrono::duration<Count, Unit> least, bool may_grow = false)
      : nanoseconds(least), grows(may_grow) {}
};

/// The settings that all tenants of a scenario share. core_settings.cpp declares each member.
struct scenario_settings {
  sharing_mode sharing{};
  window_length duration;
  window_length warmup;
  std::optional<nanoseconds> budget;
  int repeats{};
  std::optional<double> target_ci_percent;
  std::int64_t seed{};
  std::optional<nanoseconds> timeout;
  observe_mode observe{};
  figure_source source{};

  [[nodiscard]] bool is_predicted() const { return source == figure_source::predicted; }
  [[nodiscard]] bool under_mps() const {
    return sharing == sharing_mode::mps || sharing == sharing_mode::mps_existing;
  }
  /// The least time for which one trial runs queries.
  [[nodiscard]] nanoseconds running_time() const { return warmup + duration; }
};

/// The settings in which tenants may differ. core_settings.cpp declares the members that every
/// workload has, and each workload keeps its own settings in a block of its own type:
///
///     const int words = settings.own<fill_settings>().words;
struct tenant_settings {  // NOLINT(clang-analyzer-optin.performance.Padding): in the table's order
  int procs{};
  unit_request cus;
  std::vector<unit_set> cu_masks;  ///< Dealt over the workers.
  std::optional<int> hw_queues;
  int mps_percent{};
  mps_level mps_priority{};
  std::optional<std::int64_t> memory_limit;  ///< In bytes, for each worker.
  backend_kind backend{};
  std::vector<int> devices;
  std::vector<std::string> env;
  std::string workload;
  wait_mode wait{};
  load_rate rate;
  arrival_kind arrival{};
  dispatch_mode dispatch{};
  std::optional<std::string> replay;
  std::optional<std::string> replay_column;
  time_format replay_times{};
  std::optional<std::string> replay_count;
  std::optional<std::string> replay_from;
  double replay_speed{};
  start_order start{};
  nanoseconds start_delay{};
  std::optional<nanoseconds> slo_p99;
  std::vector<figure_target> slo;
  std::optional<std::string> profile;

  // Targets that a workload which streams tokens declares as settings.
  std::optional<nanoseconds> slo_first_token;
  std::optional<nanoseconds> slo_token_gap;
  std::optional<double> slo_tokens_per_s;

  input_facts inputs;
  std::map<std::type_index, std::any> blocks;

  template <class Block>
  [[nodiscard]] const Block& own() const {
    return std::any_cast<const Block&>(blocks.at(typeid(Block)));
  }

  template <class Block>
  [[nodiscard]] Block& own() {
    return std::any_cast<Block&>(blocks.try_emplace(typeid(Block), Block{}).first->second);
  }

  [[nodiscard]] bool paced() const { return rate.rule != rate_rule::closed || replay; }
  /// Whether it only holds its place on the device.
  [[nodiscard]] bool idle() const { return rate.rule == rate_rule::fixed && rate.qps == 0; }
  /// The mean rate of its arrivals. Null in a closed loop, and while `rate max` is being sought.
  [[nodiscard]] std::optional<double> fixed_rate() const {
    if (rate.rule == rate_rule::closed && inputs.trace) {
      return inputs.trace->mean_rate() * replay_speed;
    }
    return rate.rule == rate_rule::fixed ? std::optional{rate.qps} : std::nullopt;
  }
  /// The targets for percentiles, whichever setting gives them.
  [[nodiscard]] std::vector<latency_target> latency_targets() const;
  /// The other targets of `slo`.
  [[nodiscard]] std::vector<figure_target> figure_targets() const;
  /// The lowest limit for a kind of latency.
  [[nodiscard]] std::optional<nanoseconds> limit_for(latency_kind kind) const;
  [[nodiscard]] bool has_latency_target() const { return !latency_targets().empty(); }
  [[nodiscard]] bool has_target() const {
    return has_latency_target() || slo_tokens_per_s || !slo.empty();
  }
  /// Whether its arrivals are drawn from the seed.
  [[nodiscard]] bool has_random_arrivals() const {
    return paced() && !replay && !idle() && arrival == arrival_kind::poisson;
  }
  [[nodiscard]] bool masked() const { return cus.rule != unit_rule::all || !cu_masks.empty(); }
};

/// Everything that one tenant is run with. Start from workloads::default_settings().
struct settings : scenario_settings, tenant_settings {};

}  // namespace cotenant::inline model
