#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "analysis/statistics/keyed_trials.hpp"
#include "analysis/statistics/samples.hpp"
#include "workloads/query_profile.hpp"

namespace cotenant::analysis {

/// The figures of a tenant whose workers complete each query together.
struct rank_figures {
  workloads::group_profile profile;
  int in_flight = 1;

  /// For each rank, the share of the window in which it had a step that waited for no peer. Empty
  /// if the ranks' threads missed too much of it.
  std::vector<double> working;
  std::optional<double> idle_share;  ///< The mean of the rest.

  /// For a chain in a closed loop: what its stages idle if they take equally long, and each has
  /// units of its own.
  std::optional<double> ideal_idle_share;

  /// The rank that works longest, if it does so clearly and in every trial.
  std::optional<int> slowest_rank;
};

/// For the tenant whose workers begin at `first`. Null unless they are a group.
std::optional<rank_figures> rank_figures_of(const keyed_trials& keyed, std::size_t first,
                                            const model::settings& settings);

}  // namespace cotenant::analysis
