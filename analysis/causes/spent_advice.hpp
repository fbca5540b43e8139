#pragma once

#include <vector>

#include "analysis/causes/finding.hpp"
#include "analysis/runs/dimensions.hpp"

namespace cotenant::analysis {

/// Takes away advice that rests on a finding which its experiment did not confirm, and advice to
/// try what the study has tried. The study's own figures answer that.
void drop_spent_advice(std::vector<finding>& findings, const analysis::design& design);

}  // namespace cotenant::analysis
