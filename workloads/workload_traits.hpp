#pragma once

#include <chrono>
#include <optional>

#include "model/settings/settings.hpp"

namespace cotenant::workloads {

/// How one tenant's workers behave. The defaults are those of built-in work.
struct workload_traits {
  bool is_known = true;  ///< False for a workload that this version lacks.
  /// A supervisor starts the user's command. Its results cannot be verified, it does not report its
  /// own device or units, and it may take minutes to load.
  bool takes_command = false;
  /// That command knows nothing of cotenant. Its driver counts the queries, and decides how long to
  /// wait for the last.
  bool unmodified = false;
  bool is_external = false;       ///< It is a server that cotenant did not start.
  bool overlaps_queries = false;  ///< A worker serves an unknown number of queries at once.
  bool has_latency = true;        ///< Its queries can be held to a target.
  bool counts_launches = false;   ///< Its queries are the kernel launches that the observer counts.
  /// The window stays open until each worker has finished its run.
  bool holds_window_open = false;
  bool divides_the_host = false;  ///< A worker's CPUs depend on the number of workers.
  /// How far its processes may be reused. Null if they start quickly: the other tenants then
  /// decide.
  std::optional<reuse_mode> reuse;

  nanoseconds least_timeout = std::chrono::seconds{30};  ///< What `timeout auto` starts from.
  std::optional<nanoseconds> warmup;                     ///< Replaces the default of that setting.
  std::optional<nanoseconds> duration;  ///< The same, for a window that cannot grow.
  int warm_up_queries = 1;  ///< Queries before the warm-up, unless that is shorter than `warmup`.
};

}  // namespace cotenant::workloads
