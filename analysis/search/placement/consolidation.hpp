#pragma once

#include "analysis/search/placement/packer.hpp"

namespace cotenant::analysis {

/// Makes GPUs that pass cheaper, and keeps them passing. It takes a few at a time, repacks them by
/// guesses, and predicts the new mixes. Those that fail are repacked again. Once guesses find
/// nothing more, it allows more risk, until no mix is left out or `effort_s` is spent. The same
/// input gives the same result.
std::vector<slot> consolidate(plan_judge& judge, const fleet_sizes& sizes, mix_knowledge& known,
                              std::vector<slot> gpus, double effort_s);

}  // namespace cotenant::analysis
