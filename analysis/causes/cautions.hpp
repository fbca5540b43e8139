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

/// What was not used of a tenant's files, or not as it was written.
std::vector<caution> input_cautions(const tenant_settings& settings);

/// The file that one of `inputs.unused` is about.
std::string file_of(const std::string& setting, const tenant_settings& settings);

/// What a reader must know before quoting a point: thin samples, and whatever was granted other
/// than as asked.
std::vector<point_caution> cautions_for(const point_summary& summary);

}  // namespace cotenant::analysis
