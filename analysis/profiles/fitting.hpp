#pragma once

// A recipe is fitted by simulating it alone until it takes as long as it was measured to take.

#include <functional>
#include <vector>

#include "analysis/search/bisection.hpp"
#include "analysis/simulation/recipe.hpp"

namespace cotenant::analysis {

/// How a recipe runs with nothing else on the device.
struct solo_run {
  int sms = 1;
  int at_once = 1;  ///< Queries.
  double pace = 1;
};

/// The mean time of a query.
double time_alone_ns(const simulation::recipe& query, const solo_run& run);
double mean_time_ns(const std::vector<simulation::recipe>& recipes, int sms);

/// The value at which a rising function reaches its target, or the nearer end of the range.
double solve(double low, double high, double target, const std::function<double(double)>& rising);

/// The recipes with factors on the times of the host and of the kernels.
std::vector<simulation::recipe> scaled(std::vector<simulation::recipe> recipes, double host,
                                       double kernels);

/// The factor on the kernels' times with which the recipes take so long.
double kernel_factor_for(const std::vector<simulation::recipe>& recipes, int sms, double target_ns,
                         bracket range);

}  // namespace cotenant::analysis
