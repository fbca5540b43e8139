#pragma once

#include <span>
#include <string_view>

#include "analysis/causes/attribution.hpp"

namespace cotenant::analysis {

/// What limits each tenant of a point, and who delays it.
struct diagnosis {
  /// A tenant's findings stand together, its main cause first. Tenants that suffer come first.
  std::vector<finding> findings;
  std::vector<blame> blames;  ///< One for each tenant.
};

/// `points` are the summaries of all of the results' points, among them the arms of experiments.
diagnosis diagnose(const point_summary& summary, const run_header& run, const interference& effects,
                   std::span<const point_summary> points);

/// The kind of the experiment that takes a tenant's worst neighbour away.
constexpr std::string_view removal_experiment = "blame";

/// Notes the result of the finding's experiment, or why none could run.
void add_experiment_result(finding& found, const point& measured,
                           std::span<const point_summary> points);

void add_removal_result(blame& lost, const point& measured, const tenant_evidence& load,
                        std::span<const point_summary> points);

}  // namespace cotenant::analysis
