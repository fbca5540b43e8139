#pragma once

#include "analysis/search/placement/plan_judge.hpp"

namespace cotenant::analysis {

/// A factor on all the rates of a GPU.
struct breaking_point {
  double growth = 1;
  bool is_reached = false;  ///< The service is likely to miss there. Otherwise it still holds.
};

/// For each seat that has a rate: where it breaks as all rates grow alike. A saturated GPU is slow
/// to simulate, so once one service has broken, the others are followed only as far as `effort_s`
/// goes.
std::map<std::size_t, breaking_point> breaking_points(plan_judge& judge, const gpu_plan& plan,
                                                      double effort_s);

}  // namespace cotenant::analysis
