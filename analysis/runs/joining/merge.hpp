#pragma once

#include <string>
#include <vector>

#include "model/results/results.hpp"

namespace cotenant::analysis {

/// Several files as one. Trials are pooled only where the scenario and the runs' `setup_of` are the
/// same. A run given twice counts once.
results merge_results(std::vector<results> files);

/// Two sides, with a comparison for each point that both have. Where a side has several files, each
/// of them is one sample.
results pair_results(std::vector<results> old_runs, std::vector<results> new_runs,
                     const std::optional<std::string>& metric, double margin);

/// The main points that are in no comparison.
std::vector<std::size_t> unmatched_points(const results& paired);

}  // namespace cotenant::analysis
