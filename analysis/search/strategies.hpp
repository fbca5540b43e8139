#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "analysis/search/search.hpp"

namespace cotenant::analysis {

// The strategies that tell a `search` what to try next.

// hill_climb.cpp

/// The candidates of a climb. Some may be unable to run.
struct landscape {
  model::scenario start;
  std::vector<model::scenario> likely_winners;
  /// Those one step away, the most promising first.
  std::function<std::vector<model::scenario>(const model::scenario&)> neighbours;
};

/// Climbs from the start and the likely winners, always from the best so far, and then measures the
/// leaders again. A poor candidate gets one trial, and its neighbours are not tried. Null if the
/// start cannot be measured.
std::optional<search_result> hill_climb(search& engine, const landscape& candidates);

// fewest_replicas.cpp

/// The scenario with its workers side by side on the device: under MPS where they would take turns.
/// Null if that is ruled out.
std::optional<model::scenario> side_by_side(const search& engine, const model::scenario& from);

/// For one tenant at a rate: the scenario with the fewest replicas that meets its targets. Null if
/// none was found.
std::optional<model::scenario> fewest_replicas(search& engine, const model::scenario& start);

// best_sharing.cpp

/// A search for how replicas, or several tenants, should share a device.
struct sharing_question {
  std::vector<model::scenario> starts;  ///< One for each combination of the user's values.
  device_info device;
  bool has_site_share = false;    ///< Workers have to be MPS clients.
  std::optional<int> site_units;  ///< What an inherited CU mask leaves of the device.
  int fineness = 1;  ///< The steps between counts of units, and between shares, are divided by it.
};

/// Tries the ways of sharing from the plainest on, each only as far as it takes to protect the
/// tenants that have a rate or a target:
///
///     time slices -> side by side, with and without priorities -> units -> shares -> more replicas
///
/// Null if neither the first start nor an earlier candidate could be measured.
std::optional<search_result> best_sharing(search& engine, const sharing_question& question);

}  // namespace cotenant::analysis
