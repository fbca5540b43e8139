#include "analysis/report.hpp"

#include "analysis/cautions.hpp"

namespace cotenant {

report analyse(const results& all) {
  report result{.source = &all, .shape = design_of(all)};
  for (const point& each : all.points) {
    result.cautions.push_back(
        cautions_for(result.points.emplace_back(summarise(each, all.machine_of(each)))));
  }
  result.comparisons = compare_points(all.comparisons, result.points);
  return result;
}

}  // namespace cotenant
