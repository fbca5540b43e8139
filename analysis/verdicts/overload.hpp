#pragma once

#include <optional>
#include <span>

#include "model/results/trial.hpp"
#include "model/settings/settings.hpp"

namespace cotenant::analysis {

// Whether a tenant keeps up with its rate. It does if it can serve more than arrives:
//
//     load = rate x mean holdup / queries served at once
//
// docs/load.md explains the tests.

/// One trial of one tenant at a rate.
struct loaded_trial {
  std::span<const worker_result> workers;
  course_record course;
  double window_s = 0;
  double rate = 0;  ///< The rate that was asked for. What arrived differs by chance.
};

struct load_judgement {
  std::optional<bool> keeps_up;  ///< Null if it is undecided, and in a closed loop.
  /// The rate over the workers' capacity. Null if that is not known.
  std::optional<double> utilisation;
  std::optional<double>
      least_capacity;                ///< It can serve about this many queries a second, or more.
  std::optional<double> service_ms;  ///< The mean time of a query, without its wait.
  double queue_clustering = 1;       ///< What queueing theory expects of its latencies.
  double load_evidence_needed = 1;   ///< How many times as much measuring would decide it.

  [[nodiscard]] bool overloaded() const { return keeps_up == false; }
};

/// `in_flight` is the number of queries that one worker serves at once. A server's is unknown, so
/// its holdups give only the least that it can serve.
load_judgement judge_load(std::span<const loaded_trial> trials, const tenant_settings& settings,
                          std::optional<int> in_flight);

}  // namespace cotenant::analysis
