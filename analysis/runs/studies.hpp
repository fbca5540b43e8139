#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/results/results.hpp"

namespace cotenant::analysis {

/// Sorts results files by the study that they belong to, in the order of each study's first file.
/// One study's points make sense in one table.
std::vector<std::vector<std::size_t>> studies_in(const std::vector<results>& files);

/// A target for the p99 that replaces those that some results were measured with.
struct new_target {
  std::string tenant;  ///< If empty: those with a target, else a rate, else all.
  std::optional<nanoseconds> p99;
};

/// False if the file has no such tenant. Throws input_error if what was measured depends on its
/// target.
bool retarget(results& file, const new_target& target);

/// Replaces the comparisons with those along one dimension, against its first value. False, with no
/// change, if that does not vary.
bool compare_along(results& merged, const comparison_request& how);

}  // namespace cotenant::analysis
