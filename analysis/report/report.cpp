#include "analysis/report/report.hpp"

#include "analysis/causes/cautions.hpp"
#include "analysis/causes/diagnosis.hpp"

namespace cotenant {

report analyse(const results& all) {
  report result{.source = &all, .shape = design_of(all)};
  for (const point& each : all.points) {
    result.cautions.push_back(
        cautions_for(result.points.emplace_back(summarise(each, all.machine_of(each)))));
  }
  for (const point_summary& each : result.points) {
    result.findings.push_back(each.source->role == point_role::main
                                  ? diagnose(each, all.runs[each.source->run], result.points)
                                  : std::vector<finding>{});
  }
  result.interferences = interference_of(all, result.points);
  result.comparisons = compare_points(all.comparisons, result.points);
  result.tunings = tuning_outcomes(result.comparisons, result.points);
  result.divisions = divided_studies(all, result.points);
  return result;
}

}  // namespace cotenant
