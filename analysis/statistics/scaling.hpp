#pragma once

#include <optional>

#include "analysis/runs/dimensions.hpp"
#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// A series levels off at a point if no later point gains more than this. It is above the drift
/// between runs of one setting on a quiet GPU, which is a few percent.
constexpr double worthwhile_gain = 0.05;

/// One point of a series that adds workers, streams, units or queues.
struct scaling_step {
  std::optional<double> speedup;  ///< QPS over that of the series' smallest point.
  std::optional<interval> speedup_ci95;
  std::optional<double> efficiency;  ///< Speed-up per added worker or unit.
  bool is_supported = false;  ///< The speed-up has an interval that is narrow enough to show it.
  // What the intervals show of the rest of the series.
  bool levels_off = false;
  std::optional<std::size_t> falls_to;  ///< The first later point that is near the worst.
  double fall = 0;                      ///< The share of its speed that is lost there.
  bool still_rising = false;            ///< It is the last point, and faster than all before it.
};

/// How a point scales along the main axis. All is null if that axis is not a resource, and for a
/// tenant at a fixed rate, whose QPS is what arrives.
struct point_scaling {
  /// Along an axis of all tenants: of their total. Along one tenant's axis: of that tenant.
  scaling_step overall;
  std::vector<scaling_step> tenants;  ///< Null for a tenant whose own resource does not vary.
};

/// The dimension that runs down a table and along a chart. Null if nothing varies.
const dimension* main_axis(const analysis::design& design);
/// The dimension that runs across a table. Null unless at least two vary.
const dimension* cross_axis(const analysis::design& design);

/// The workers whose QPS `overall` is about. Null if the point lacks the axis's tenant.
const tenant_summary* scaled_tenant(const dimension& axis, const point_summary& summary);

/// One for each of `points`.
std::vector<point_scaling> scaling_of(const analysis::design& design,
                                      std::span<const point_summary> points);

}  // namespace cotenant::analysis
