#include "analysis/report/report.hpp"

#include <algorithm>
#include <functional>

#include "analysis/causes/diagnosis.hpp"
#include "analysis/causes/spent_advice.hpp"
#include "analysis/lists.hpp"
#include "analysis/verdicts/verdicts.hpp"

namespace cotenant::analysis {

report analyse(const model::results& results) {
  report result{.source = &results, .design = design_of(results)};
  for (const point& each : results.points) {
    result.cautions.push_back(
        cautions_for(result.points.emplace_back(summarise(each, results.machine_of(each)))));
    result.occupancies.push_back(
        each.timeline ? std::optional{occupancy_of(*each.timeline, each.scenario)} : std::nullopt);
  }
  result.interferences = interference_of(results, result.points);
  result.scaling = scaling_of(result.design, result.points);
  for (const std::size_t index : result.design.points) {
    for (std::size_t tenant = 0; tenant < result.points[index].tenants.size(); ++tenant) {
      judge_figures(result.points[index], result.subject(index, tenant));
    }
  }
  for (std::size_t index = 0; const point_summary& each : result.points) {
    diagnosis found = each.source->role == point_role::main
                          ? diagnose(each, results.runs[each.source->run],
                                     result.interferences[index], result.points)
                          : diagnosis{};
    drop_spent_advice(found.findings, result.design);
    result.findings.push_back(std::move(found.findings));
    result.blames.push_back(std::move(found.blames));
    ++index;
  }
  result.comparisons = compare_points(results.comparisons, result.points,
                                      std::bind_front(&report::subject, &result));
  result.contests = target_contests(result.design, result.points);
  result.choices = choices_among(result.design, result.points, result.comparisons,
                                 std::bind_front(&report::subject, &result));
  result.tunings = tuning_outcomes(results, result.comparisons, result.points);
  result.divisions = divided_studies(results, result.points);
  result.checks = checked_figures(result.design, result.points);
  result.placement = placement_outcome_of(results, result.points);
  return result;
}

report analyse_with_gate(const model::results& results, std::optional<double> tolerated_loss) {
  report result = analyse(results);
  if (tolerated_loss) {
    result.gate = gate_of(results, result.comparisons, result.points, *tolerated_loss);
  }
  return result;
}

bool report::has_predictions() const {
  return std::ranges::any_of(points, &point_summary::is_predicted);
}

bool report::is_all_predicted() const {
  return has_predictions() && std::ranges::all_of(points, &point_summary::is_predicted);
}

bool report::is_of_profile() const {
  return source->runs.size() == 1 && source->runs.front().is_profile && !points.empty() &&
         points.front().measured() && points.front().tenants.front().mean_qps() > 0;
}

std::vector<std::size_t> report::measured_points() const {
  return filtered(design.points, [&](std::size_t index) { return points[index].measured(); });
}

figure_subject report::subject(std::size_t point, std::size_t tenant) const {
  return {points[point], tenant, &source->runs[source->points[point].run],
          &interferences[point].tenants[tenant], &scaling[point].tenants[tenant]};
}

std::ptrdiff_t report::number_of(std::size_t point) const {
  return std::ranges::lower_bound(design.points, point) - design.points.begin();
}

}  // namespace cotenant::analysis
