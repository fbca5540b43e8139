#pragma once

// Whether a tenant keeps up with its rate. docs/load.md explains both tests.

#include <optional>
#include <span>

#include "model/results/trial.hpp"
#include "model/settings/settings.hpp"

namespace cotenant::analysis {

/// One trial of one tenant at a rate.
struct loaded_trial {
  std::span<const worker_result> workers;
  double window_s = 0;
  double rate = 0;  ///< The rate that was asked for. What arrived differs by chance.
};

struct load_judgement {
  bool overloaded = false;
  /// The rate over the workers' capacity, by the time that their queries took. Null if not
  /// recorded.
  std::optional<double> utilisation;
  std::optional<double> service_ms;  ///< The mean time that those took.
  /// Roughly how long the queue takes to forget how it started. Null unless utilisation is under 1.
  std::optional<double> settling_s;
};

/// `in_flight` is the number of queries that one worker serves at once. Without it, the workers'
/// capacity is unknown.
load_judgement judge_load(std::span<const loaded_trial> trials, const tenant_settings& settings,
                          std::optional<int> in_flight);

}  // namespace cotenant::analysis
