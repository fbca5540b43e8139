#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// One GPU of a placement, with the best that is known of it.
struct gpu_outcome : placed_gpu {
  std::size_t shown_point = 0;  ///< The measured one if that has figures, and else the prediction.
  std::optional<bool> holds;    ///< Whether its tenants meet their needs. Null if it is undecided.

  [[nodiscard]] bool is_measured() const { return shown_point != point; }
};

/// The end of `launcher place`.
struct placement_outcome {
  const fleet_placement* decided = nullptr;
  std::vector<gpu_outcome> gpus;
  std::vector<int> counts;            ///< By kind.
  std::map<std::string, int> shares;  ///< By tenant: the number of GPUs that it is on.
  std::optional<bool> holds;          ///< Every tenant is placed, and every GPU holds.

  /// The price of an hour for so many GPUs of each kind. Null without prices.
  [[nodiscard]] std::optional<double> cost_of(const std::vector<int>& by_kind) const;
  /// A tenant's rate on a GPU while no GPU is lost and nothing has grown.
  [[nodiscard]] std::optional<double> usual_rate(std::span<const point_summary> points,
                                                 const gpu_outcome& gpu, std::size_t tenant) const;
};

/// Null unless the results are one run of `place`, or its parts.
std::optional<placement_outcome> placement_outcome_of(const model::results& results,
                                                      std::span<const point_summary> points);

}  // namespace cotenant::analysis
