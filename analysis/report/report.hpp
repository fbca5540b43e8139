#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "analysis/causes/attribution.hpp"
#include "analysis/causes/cautions.hpp"
#include "analysis/causes/finding.hpp"
#include "analysis/runs/checks.hpp"
#include "analysis/runs/choosing/best_points.hpp"
#include "analysis/runs/choosing/choices.hpp"
#include "analysis/runs/choosing/placement.hpp"
#include "analysis/runs/choosing/tuning.hpp"
#include "analysis/runs/dimensions.hpp"
#include "analysis/runs/joining/parts.hpp"
#include "analysis/statistics/comparison.hpp"
#include "analysis/statistics/occupancy.hpp"
#include "analysis/statistics/scaling.hpp"
#include "analysis/statistics/slowdown.hpp"
#include "analysis/statistics/summary.hpp"
#include "analysis/verdicts/gate.hpp"

namespace cotenant::analysis {

/// Everything that can be concluded from some results, which it refers to. Printers only format it.
struct report {
  const model::results* source = nullptr;
  analysis::design design;

  // Each of these has an entry for every point of the source.
  std::vector<point_summary> points;
  std::vector<std::vector<point_caution>> cautions;
  std::vector<std::vector<finding>> findings;
  std::vector<std::vector<blame>> blames;
  std::vector<interference> interferences;
  std::vector<point_scaling> scaling;
  std::vector<std::optional<occupancy>> occupancies;  ///< Null without a timeline.

  std::vector<comparison> comparisons;
  std::vector<target_contest> contests;
  std::vector<choice> choices;
  std::vector<tuning_outcome> tunings;
  std::vector<divided_study> divisions;
  std::vector<checked_figure> checks;
  std::optional<placement_outcome> placement;
  std::optional<gate_outcome> gate;

  [[nodiscard]] bool has_predictions() const;
  [[nodiscard]] bool is_all_predicted() const;
  /// Whether it is of one profile, which has its program's speed alone.
  [[nodiscard]] bool is_of_profile() const;

  /// The main points that have figures.
  [[nodiscard]] std::vector<std::size_t> measured_points() const;

  [[nodiscard]] figure_subject subject(std::size_t point, std::size_t tenant) const;

  /// A main point's number in JSON and CSV, which list no others.
  [[nodiscard]] std::ptrdiff_t number_of(std::size_t point) const;
};

report analyse(const model::results& results);

/// The same, with a gate if a loss is given.
report analyse_with_gate(const model::results& results, std::optional<double> tolerated_loss);

}  // namespace cotenant::analysis
