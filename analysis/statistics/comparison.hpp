#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/figures/figure_spec.hpp"
#include "analysis/statistics/summary.hpp"
#include "model/results/caution.hpp"

namespace cotenant::analysis {

/// A second difference between the arms of a comparison.
struct side_effect {
  std::string name;
  caution detail;
};

struct comparison {
  comparison_request request;
  std::size_t tenant = 0;
  const figure_spec* metric = nullptr;
  bool higher_is_faster = true;
  std::optional<double> ratio;  ///< The candidate's metric divided by the baseline's.
  std::optional<interval> ratio_ci95;
  verdict outcome = verdict::inconclusive;
  std::optional<int> repeats_needed;
  std::vector<side_effect> also_changed;
  bool paired = false;       ///< The arms had the same arrivals, and were compared trial by trial.
  bool lower_bound = false;  ///< There is no ratio, because a latency is only a lower bound.
  bool is_overloaded = false;  ///< The candidate is overloaded, and does not just fail queries.
  bool falls_behind = false;   ///< Only the baseline keeps up with its rate.

  /// The verdict, with better and worse for a figure that is no speed.
  [[nodiscard]] std::string_view outcome_name() const;

  /// Whether the interval rules out that the candidate is slower by `loss` (0.05) or more.
  [[nodiscard]] bool excludes_loss(double loss) const;
};

/// The figure by which a request compares one tenant.
const figure_spec& metric_between(const comparison_request& request, const figure_subject& from,
                                  const figure_subject& to);

/// One tenant's comparison, as one of a `family` whose intervals hold together.
comparison compare_tenant(const comparison_request& request, const figure_subject& from,
                          const figure_subject& to, std::size_t family);

using subject_finder = std::function<figure_subject(std::size_t point, std::size_t tenant)>;

/// One comparison for each request and tenant. Their intervals hold together. Only derived figures
/// need `subject_of`.
std::vector<comparison> compare_points(std::span<const comparison_request> requests,
                                       std::span<const point_summary> points,
                                       const subject_finder& subject_of = nullptr);

}  // namespace cotenant::analysis
