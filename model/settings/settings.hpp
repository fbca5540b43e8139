#pragma once

#include <cstdint>
#include <optional>
#include <string>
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

enum class issue_order : std::uint8_t { depth_first, breadth_first, by_engine };
constexpr auto names_of(issue_order) { return names("depth-first", "breadth-first", "by-engine"); }

enum class null_stream_op : std::uint8_t { none, copy, kernel };
constexpr auto names_of(null_stream_op) { return names("none", "copy", "kernel"); }

enum class memory_kind : std::uint8_t { pinned, pageable, mapped, resident };
constexpr auto names_of(memory_kind) { return names("pinned", "pageable", "mapped", "resident"); }

enum class upload_mode : std::uint8_t { separate, joined };
constexpr auto names_of(upload_mode) { return names("separate", "joined"); }

enum class submit_mode : std::uint8_t { streams, graph, ring };
constexpr auto names_of(submit_mode) { return names("streams", "graph", "ring"); }

enum class slice_rule : std::uint8_t { streams, automatic, count };
constexpr auto names_of(slice_rule) { return names("streams", "auto"); }

/// How many pieces a query is cut into.
struct slice_request {
  slice_rule rule = slice_rule::streams;
  std::optional<int> count;  ///< For `auto`, once it has been chosen.
};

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

enum class workload_kind : std::uint8_t { add, matmul };
constexpr auto names_of(workload_kind) { return names("add", "matmul"); }

enum class arrival_kind : std::uint8_t { poisson, uniform };
constexpr auto names_of(arrival_kind) { return names("poisson", "uniform"); }

enum class rate_rule : std::uint8_t { closed, most, fixed };
constexpr auto names_of(rate_rule) { return names("closed", "max"); }

/// When a tenant's queries arrive.
struct load_rate {
  rate_rule rule = rate_rule::closed;
  double qps = 0;
};

/// What a user's own program gets unless `warmup` and `duration` are given.
constexpr std::chrono::seconds program_warmup{2};
constexpr int program_warmup_queries = 20;
constexpr std::chrono::seconds program_duration{10};

/// How long a ring's kernel stays: far below a display's watchdog, and long enough for its launches
/// to cost about 0.01%.
constexpr std::chrono::milliseconds ring_lease{100};

/// Everything that one tenant is run with. setting_table.cpp gives each member its name, default,
/// limits and help; start from default_settings().
struct settings {  // NOLINT(clang-analyzer-optin.performance.Padding): in the table's order
  int procs{};
  int streams{};
  stream_kind kind{};
  std::vector<std::vector<stream_priority>> priorities;  ///< Lists, dealt over the workers.
  unit_request cus;
  std::vector<unit_set> cu_masks;  ///< Dealt over the workers.
  std::optional<int> hw_queues;
  sharing_mode sharing{};
  int mps_percent{};
  mps_level mps_priority{};
  backend_kind backend{};
  std::vector<int> devices;
  std::vector<std::string> env;
  std::vector<std::string> command;
  std::vector<std::string> params;
  workload_kind workload{};
  int matrix{};
  std::int64_t size{};
  slice_request slices;
  int taper{};
  int kernels{};
  int intensity{};
  issue_order order{};
  null_stream_op null_op{};
  memory_kind memory{};
  upload_mode uploads{};
  int inflight{};
  bool refill{};
  submit_mode submit{};
  wait_mode wait{};
  load_rate rate;
  arrival_kind arrival{};
  std::optional<nanoseconds> slo_p99;
  nanoseconds duration{};
  nanoseconds warmup{};
  int repeats{};
  std::optional<double> target_ci_percent;
  std::int64_t seed{};
  std::optional<nanoseconds> timeout;

  [[nodiscard]] bool own_program() const { return !command.empty(); }
  [[nodiscard]] bool paced() const { return rate.rule != rate_rule::closed; }
  [[nodiscard]] bool makes_copies() const {
    return memory == memory_kind::pinned || memory == memory_kind::pageable;
  }
  [[nodiscard]] int copies_per_slice() const {
    const int up = uploads == upload_mode::joined ? 1 : 2;
    return makes_copies() ? up + 1 : 0;
  }
  [[nodiscard]] int slice_count() const { return slices.count.value_or(streams); }
  [[nodiscard]] bool slices_itself() const { return slices.rule == slice_rule::automatic; }
  [[nodiscard]] bool masked() const { return cus.rule != unit_rule::all || !cu_masks.empty(); }
  [[nodiscard]] bool under_mps() const {
    return sharing == sharing_mode::mps || sharing == sharing_mode::mps_existing;
  }

  /// Whether the worker creates its streams, rather than using one that the runtime provides.
  [[nodiscard]] bool creates_streams() const {
    return kind != stream_kind::null_stream && kind != stream_kind::per_thread;
  }

  /// The distinct streams that carry one query.
  [[nodiscard]] int streams_in_use() const {
    if (!creates_streams() || submit == submit_mode::ring) {
      return 1;
    }
    return order == issue_order::by_engine ? 3 : std::min(streams, slice_count());
  }

  [[nodiscard]] int streams_per_worker() const {
    return !creates_streams() || submit == submit_mode::ring ? 1 : streams_in_use() * inflight;
  }
};

}  // namespace cotenant::inline model
