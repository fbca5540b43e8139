#pragma once

#include "analysis/search/evaluator.hpp"

namespace cotenant::analysis {

/// `rate max` over an evaluator that predicts. A prediction has no noise to wait out, so this is a
/// bisection. The rate that it finds meets every target at the cautious end of the range, and its
/// limit misses one even at the hopeful end.
trial highest_predicted_rate(evaluator& predictions, const model::scenario& scenario);

}  // namespace cotenant::analysis
