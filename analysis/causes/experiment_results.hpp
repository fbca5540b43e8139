#pragma once

// What the experiments of `--explain` showed. `points` are the summaries of all of the results'
// points.

#include <span>
#include <string_view>

#include "analysis/causes/attribution.hpp"

namespace cotenant::analysis {

/// The kind of the experiment that takes a tenant's worst neighbour away.
constexpr std::string_view removal_experiment = "blame";

/// Notes the result of the finding's experiment, or why none could run.
void add_experiment_result(finding& found, const point& measured,
                           std::span<const point_summary> points);

void add_removal_result(blame& lost, const point& measured, const tenant_evidence& load,
                        std::span<const point_summary> points);

}  // namespace cotenant::analysis
