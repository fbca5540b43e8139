#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "analysis/statistics/comparison.hpp"

namespace cotenant::analysis {

enum class gate_fault : std::uint8_t { figure, target, no_match, nothing_compared };

/// One reason why a loss is not ruled out.
struct gate_miss {
  gate_fault fault = gate_fault::figure;
  bool is_proven = false;  ///< Otherwise there are too few trials to tell.
  std::size_t point = 0;   ///< The candidate, or the point without a match.
  comparison compared;     ///< For a figure.
};

/// The verdict of --fail-if-slower.
struct gate_outcome {
  double tolerated_loss = 0;
  std::vector<gate_miss> misses;  ///< The proven ones come first.

  /// Null if it is undecided.
  [[nodiscard]] std::optional<bool> passed() const {
    return misses.empty() || misses.front().is_proven ? std::optional{misses.empty()}
                                                      : std::nullopt;
  }
};

/// Holds the comparisons to a tolerated loss, such as 0.05. Unless a request names its metric, the
/// other figures that matter to its workload are held to it too, and so are the errors.
gate_outcome gate_of(const model::results& results, std::span<const comparison> comparisons,
                     std::span<const point_summary> points, double tolerated_loss);

}  // namespace cotenant::analysis
