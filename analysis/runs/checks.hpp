#pragma once

#include <span>
#include <vector>

#include "analysis/runs/dimensions.hpp"
#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// One predicted figure of one tenant, beside its measurement.
struct checked_figure {
  std::size_t point = 0;  ///< The predicted one.
  std::size_t tenant = 0;
  const figure_spec* figure = nullptr;
  double predicted = 0;
  interval range;
  double measured = 0;

  [[nodiscard]] double error() const { return (predicted / measured) - 1; }
  [[nodiscard]] bool is_in_range() const { return measured >= range.low && measured <= range.high; }
};

/// Equal for a prediction and the measurement that checks it.
std::string twin_key(model::scenario scenario);

/// For each point that was both predicted and measured: its tenants' QPS, or their highest rate,
/// and their p99.
std::vector<checked_figure> checked_figures(const analysis::design& design,
                                            std::span<const point_summary> points);

}  // namespace cotenant::analysis
