#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analysis/runs/dimensions.hpp"
#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// What decides between points that meet their targets, in this order.
enum class best_by : std::uint8_t {
  load,
  throughput_left,
  fewest_workers,
  fewest_units,
  lowest_latency
};

/// The points that do the same work within the same targets, and the best of them.
struct target_contest {
  std::vector<std::size_t> points;
  std::size_t meeting = 0;    ///< Number of points that meet every target.
  std::size_t undecided = 0;  ///< Number that miss none, but have too few queries to tell.
  std::size_t best = 0;  ///< If none meets them, the best of the undecided, or else the nearest.
  /// Each criterion that left some of the meeting points behind the best, in order.
  std::vector<best_by> reasons;
};

/// Equal for two scenarios if their queries are the same work, so that their speeds can be ranked.
std::string work_of(const model::scenario& scenario);

/// Equal for two scenarios if their tenants have the same targets.
std::string targets_of(const model::scenario& scenario);

/// For the measured points that have a target.
std::vector<target_contest> target_contests(const analysis::design& design,
                                            std::span<const point_summary> points);

}  // namespace cotenant::analysis
