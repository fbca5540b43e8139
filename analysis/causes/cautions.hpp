#pragma once

#include <optional>
#include <vector>

#include "analysis/statistics/summary.hpp"
#include "model/results/caution.hpp"

namespace cotenant::analysis {

struct point_caution : caution {
  std::optional<std::size_t> tenant;  ///< Null for the point as a whole.

  bool operator==(const point_caution&) const = default;
};

/// What a reader must know before quoting a point: thin samples, and whatever was granted other
/// than as asked.
std::vector<point_caution> cautions_for(const point_summary& summary);

}  // namespace cotenant::analysis
