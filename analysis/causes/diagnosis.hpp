#pragma once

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

}  // namespace cotenant::analysis
