#pragma once

// Which of several points to use: the simplest of those that serve best.
//
//     point        meets its target   batch QPS   changes
//     time slices  no                 24          0         the baseline
//     MPS          yes                28          1         chosen
//     own SMs      yes                29          3         the best, but by under 5%

#include <optional>
#include <span>
#include <vector>

#include "analysis/runs/dimensions.hpp"
#include "analysis/statistics/comparison.hpp"

namespace cotenant::analysis {

/// Measured points that are ways to do the same work within the same targets.
struct choice {
  std::vector<std::size_t> points;
  std::size_t chosen = 0;     ///< If none meets its needs, the nearest.
  std::optional<bool> meets;  ///< Whether that meets its needs. Null if it is undecided.
  /// What there would be without a change, at the chosen load.
  std::size_t baseline = 0;
  /// The number of tenants whose figures count. With none, only meeting the targets does.
  std::size_t aims = 0;
  bool has_higher_load = false;  ///< One was tried, and is not shown to hold.
  /// A point that seems clearly better than the chosen one, but is not shown to be.
  std::optional<std::size_t> contender;
  std::vector<comparison> effects;  ///< From the baseline to the chosen point, for each tenant.
};

/// A study that compares along one axis has a choice at each value of its other axes.
std::vector<choice> choices_among(const analysis::design& design,
                                  std::span<const point_summary> points,
                                  std::span<const comparison> comparisons,
                                  const subject_finder& subject_of);

}  // namespace cotenant::analysis
