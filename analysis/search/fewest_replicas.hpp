#pragma once

#include <optional>

#include "analysis/search/search.hpp"

namespace cotenant::analysis {

/// The scenario with its workers side by side on the device: under MPS where they would take turns.
/// Null if that is ruled out.
std::optional<model::scenario> side_by_side(const search& engine, const model::scenario& from);

/// For one tenant at a rate: the scenario with the fewest replicas that meets its targets. Null if
/// none was found.
std::optional<model::scenario> fewest_replicas(search& engine, const model::scenario& start);

}  // namespace cotenant::analysis
