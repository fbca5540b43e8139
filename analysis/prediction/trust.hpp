#pragma once

#include <vector>

#include "analysis/prediction/simulated_window.hpp"
#include "model/results/prediction.hpp"

namespace cotenant::analysis {

/// The range of each tenant's figures. Near its capacity a small error in a tenant's speed is a
/// large one in its queue, so its queries pass through their queue twice more, at the slow and at
/// the fast end of that error.
std::vector<tenant_prediction> trust_in(const simulated_window& outcome, const mix_plan& mix);

}  // namespace cotenant::analysis
