#pragma once

// What a workload declares about its queries. It is the evidence from which findings are drawn.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/settings/setting_spec.hpp"

namespace cotenant::workloads {

/// What one query asks of each resource.
struct query_demand {
  double upload_bytes = 0;
  double download_bytes = 0;
  double kernel_bytes = 0;  ///< Bytes read plus written by its kernels.
  double operations = 0;    ///< Adds and multiply-adds, one each.

  double tensor_operations = 0;  ///< Multiply-adds in fp16, for which no ceiling is measured.

  [[nodiscard]] double link_bytes() const { return upload_bytes + download_bytes; }
  /// What a GB/s figure counts: the bytes over the link or, where none cross it, in device memory.
  [[nodiscard]] double reported_bytes() const {
    return link_bytes() > 0 ? link_bytes() : kernel_bytes;
  }
};

/// How the workers of a tenant complete one query together. Its demand is that of all of them.
struct group_profile {
  bool is_chain = false;  ///< The ranks work on a query one after the other.
  int kernel_steps = 1;   ///< Steps of each rank that run kernels.
  int meetings = 0;       ///< Times that a rank waits for a peer.
  bool waits_in_kernel = false;
  bool work_grows_with_ranks = false;  ///< Then QPS cannot be ranked across `procs`.
};

/// The memory that one worker allocates.
struct footprint {
  double host_bytes = 0;
  double device_bytes = 0;
  std::string_view set_by = "procs";      ///< The setting to blame if it does not fit.
  std::string_view lowered_by = "procs";  ///< The settings to advise lowering.
};

enum class issue_order : std::uint8_t { depth_first, breadth_first, by_engine };
constexpr auto names_of(issue_order) { return names("depth-first", "breadth-first", "by-engine"); }

enum class null_stream_op : std::uint8_t { none, copy, kernel };
constexpr auto names_of(null_stream_op) { return names("none", "copy", "kernel"); }

enum class memory_kind : std::uint8_t { pinned, pageable, mapped, resident };
constexpr auto names_of(memory_kind) { return names("pinned", "pageable", "mapped", "resident"); }

enum class submit_mode : std::uint8_t { streams, graph, ring };
constexpr auto names_of(submit_mode) { return names("streams", "graph", "ring"); }

constexpr bool is_copied(memory_kind memory) {
  return memory == memory_kind::pinned || memory == memory_kind::pageable;
}

/// How long a resident kernel stays: far below a display's watchdog, and long enough for its
/// launches to cost about 0.01%.
constexpr std::chrono::milliseconds ring_lease{100};

/// How a query reaches the device. The defaults are one kernel on one stream, without transfers.
struct issue_pattern {
  memory_kind memory = memory_kind::resident;
  submit_mode submit = submit_mode::streams;
  issue_order order = issue_order::depth_first;
  model::stream_kind stream_kind = model::stream_kind::custom;
  null_stream_op null_op = null_stream_op::none;  ///< Issued between each two slices.
  bool rewrites_inputs = false;                   ///< The host writes all inputs for each query.
  int in_flight = 1;                              ///< Queries in flight in each worker.
  int streams = 1;                                ///< Distinct streams that carry one query.
  int slices = 1;
  int host_percent = 0;     ///< The part of each query that the worker's own thread computes.
  int taper = 100;          ///< Each slice's length in percent of the one before.
  int kernels = 1;          ///< Dependent kernels in each slice.
  int copies = 0;           ///< Copies in each slice.
  int dependent_steps = 0;  ///< Multiply-adds that each thread of a kernel does one after another.

  [[nodiscard]] bool makes_copies() const { return is_copied(memory); }
  [[nodiscard]] bool creates_streams() const { return is_created(stream_kind); }
  /// Whether a kernel stays on the device and serves the queries, so that they make no calls.
  [[nodiscard]] bool has_resident_kernel() const { return submit == submit_mode::ring; }
  [[nodiscard]] int streams_per_worker() const {
    return !creates_streams() || has_resident_kernel() ? 1 : streams * in_flight;
  }
  /// Streams of normal priority that HIP uses beside those: the null stream, and for each graph one
  /// for every branch, up to four, and one more.
  [[nodiscard]] int runtime_streams() const {
    return (null_op != null_stream_op::none && creates_streams() ? 1 : 0) +
           (submit == submit_mode::graph ? in_flight * (std::min(streams, 4) + 1) : 0);
  }
  [[nodiscard]] int kernels_per_query() const {
    return (slices * kernels) + (null_op == null_stream_op::kernel ? slices - 1 : 0);
  }
};

/// All that a workload declares about one tenant's queries. What it does not know is null.
struct query_profile {
  std::optional<query_demand> demand;
  std::optional<issue_pattern> pattern;
  std::optional<group_profile> group;  ///< Null unless its workers complete each query together.
  workloads::footprint footprint;
  double vector_bytes = 0;  ///< The bytes that `size` comes to, for a workload that has it.
  /// Workloads that do the same work in different ways give it a common name.
  std::string_view work_name;
  /// If one worker can do the work of the whole group: the changes that keep it the same work.
  std::optional<setting_changes> unsplit;
  std::string_view meaning;  ///< What one query is, if that needs saying: "a run of the program".
  std::optional<score_direction> better_score;  ///< Null unless its workers report a score.
  /// Why events cannot time its operations, which is how a timeline is made without the observer.
  std::optional<std::string> obstacle_to_timeline;
};

}  // namespace cotenant::workloads
