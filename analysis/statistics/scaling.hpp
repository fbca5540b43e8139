#pragma once

#include <optional>
#include <vector>

#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// No later point gains more than this on the one where more stops helping. It is above the drift
/// between runs of one setting on a quiet GPU, which is a few percent.
constexpr double worthwhile_gain = 0.05;

/// One point of a series that adds workers, streams, units or queues.
struct scaling_step {
  std::optional<double> speed_up;    ///< QPS over that of the series' smallest point.
  std::optional<double> efficiency;  ///< Speed-up per added worker or unit.
  bool levels_off = false;
  std::optional<std::size_t> falls_to;  ///< The worst later point, if it is clearly worse.
  bool still_rising = false;            ///< The last point of a series that does not level off.
};

/// The dimension that runs down a table and along a figure. Null if nothing varies.
const dimension* main_axis(const analysis::design& design);

/// The dimension that runs across a table. Null unless at least two vary.
const dimension* cross_axis(const analysis::design& design);

/// A step for every point of the report, along its main axis; empty if that is not a resource.
std::vector<scaling_step> scaling_of(const analysis::report& report);

}  // namespace cotenant::analysis
