#pragma once

#include <string>
#include <vector>

#include "model/results.hpp"

namespace cotenant {

/// Equal for two runs exactly when their trials may be pooled.
std::string setup_of(const run_header& run);

/// Several files as one. Trials are pooled only where the scenario, the devices, their drivers, the
/// GPU environment and cotenant's version are all the same. A run given twice counts once.
results merge_results(std::vector<results> files);

/// Two files side by side, with a comparison for each point that both have.
results pair_results(results before, results after, std::optional<metric_kind> metric,
                     double margin);

/// The main points that are in no comparison.
std::vector<std::size_t> unmatched_points(const results& paired);

/// "driver: 570.86 → 580.159", for everything that differs.
std::vector<std::string> differences_between(const run_header& before, const run_header& after);

}  // namespace cotenant
