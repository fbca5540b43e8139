#pragma once

#include <string>
#include <vector>

#include "analysis/causes/finding.hpp"
#include "analysis/runs/dimensions.hpp"
#include "analysis/runs/parts.hpp"
#include "analysis/statistics/comparison.hpp"
#include "analysis/statistics/slowdown.hpp"
#include "analysis/statistics/summary.hpp"
#include "analysis/statistics/tuning.hpp"

namespace cotenant::analysis {

/// Everything that can be concluded from some results, which it refers to. Printers only format it.
struct report {
  const model::results* source = nullptr;
  analysis::design design;
  std::vector<point_summary> points;               ///< One for each of the source's.
  std::vector<std::vector<std::string>> cautions;  ///< Same indexing.
  std::vector<std::vector<finding>> findings;      ///< Same indexing.
  std::vector<interference> interferences;         ///< Same indexing.
  std::vector<comparison> comparisons;
  std::vector<tuning_outcome> tunings;
  std::vector<divided_study> divisions;
};

report analyse(const model::results& results);

}  // namespace cotenant::analysis
