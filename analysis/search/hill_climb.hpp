#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "analysis/search/search.hpp"

namespace cotenant::analysis {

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

}  // namespace cotenant::analysis
