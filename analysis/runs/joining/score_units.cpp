#include "analysis/runs/joining/score_units.hpp"

#include "model/results/score_unit.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {

void unify_score_units(model::results& results, const model::scenario& scenario, trial& measured) {
  for (worker_result& worker : measured.workers) {
    if (!worker.score || worker.score_unit.empty() || measured.error) {
      continue;
    }
    std::vector<std::string>& units = results.score_units[workloads::setting_named("score").display(
        scenario.settings_of(static_cast<std::size_t>(worker.tenant)))];
    const printed_score own{*worker.score, worker.score_unit};
    const auto first = std::ranges::find_if(
        units, [&](const std::string& unit) { return converted(own, unit).has_value(); });
    worker.score_unit = first != units.end() ? *first : units.emplace_back(own.unit);
    worker.score = converted(own, worker.score_unit);
  }
}

}  // namespace cotenant::analysis
