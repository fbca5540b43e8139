#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/statistics/summary.hpp"

// Studies that were run in parts, on a cluster.
namespace cotenant::analysis {

/// A rank whose figure at one point stands apart from those of the others that ran it.
struct odd_figure {
  std::size_t point = 0;
  std::size_t tenant = 0;
  bool by_p99 = false;  ///< Otherwise it is QPS.
  double ratio = 1;     ///< Ratio to the median of the other ranks.
  interval ratio_ci95;
};

struct odd_rank {
  std::size_t run = 0;
  std::vector<odd_figure> figures;       ///< The furthest out first.
  std::vector<std::string> differences;  ///< Differences from the most common set-up.
};

/// The parts of one study that some results hold.
struct divided_study {
  study_part division;  ///< The description of its first part.
  std::vector<std::size_t> runs;
  unit_set missing;
  unit_set unfinished;  ///< Parts with trials still to run.
  unit_set failed;      ///< Parts with a point that failed.
  std::vector<odd_rank> odd_ranks;
  bool figures_compared = false;  ///< Ranks ran the same point often enough to tell them apart.
};

std::vector<divided_study> divided_studies(const model::results& results,
                                           std::span<const point_summary> points);

}  // namespace cotenant::analysis
