#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/runs/choosing/deployment.hpp"
#include "analysis/runs/choosing/rating.hpp"
#include "analysis/statistics/comparison.hpp"

namespace cotenant::analysis {

/// What one run of `launcher tune` tried.
struct search_points {
  std::optional<std::size_t> start;
  std::vector<std::size_t> ranked;  ///< The candidates, best first.
  std::vector<std::size_t> alone;   ///< One of several tenants by itself, best first.
};

search_points search_points_of(const model::results& results, std::span<const point_summary> points,
                               std::size_t run);

/// The end of a search, from fresh trials alone.
struct tuning_outcome {
  tuning_goal goal = tuning_goal::automatic;
  std::optional<comparison> gain;  ///< Where the start was measured afresh too.
  std::size_t recommended = 0;     ///< The winner, unless those trials favour the start.
  std::optional<bool> target_met;  ///< For the recommended point. Null if its samples cannot tell.
  std::vector<std::string> command;
  std::vector<tenant_deployment> deployment;
};

std::vector<tuning_outcome> tuning_outcomes(const model::results& results,
                                            std::span<const comparison> comparisons,
                                            std::span<const point_summary> points);

}  // namespace cotenant::analysis
