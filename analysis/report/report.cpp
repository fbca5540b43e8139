#include "analysis/report/report.hpp"

#include <cstddef>
#include <optional>

#include "analysis/causes/cautions.hpp"
#include "analysis/causes/diagnosis.hpp"

namespace cotenant::analysis {

report analyse(const model::results& results) {
  report result{.source = &results, .design = design_of(results)};
  for (const point& each : results.points) {
    result.cautions.push_back(
        cautions_for(result.points.emplace_back(summarise(each, results.machine_of(each)))));
    result.occupancies.push_back(
        each.trace ? std::optional{occupancy_of(*each.trace, each.scenario)} : std::nullopt);
  }
  result.interferences = interference_of(results, result.points);
  for (std::size_t index = 0; const point_summary& each : result.points) {
    diagnosis found = each.source->role == point_role::main
                          ? diagnose(each, results.runs[each.source->run],
                                     result.interferences[index], result.points)
                          : diagnosis{};
    result.findings.push_back(std::move(found.findings));
    result.blames.push_back(std::move(found.blames));
    ++index;
  }
  result.scaling = scaling_of(result.design, result.points);
  result.comparisons = compare_points(results.comparisons, result.points);
  result.contests = target_contests(result.design, result.points);
  result.tunings = tuning_outcomes(results, result.comparisons, result.points);
  result.divisions = divided_studies(results, result.points);
  return result;
}

std::vector<std::size_t> report::measured_points() const {
  std::vector<std::size_t> measured = design.points;
  std::erase_if(measured, [&](std::size_t index) { return !points[index].measured(); });
  return measured;
}

std::optional<double> report::memory_limit_share(std::size_t point, std::size_t tenant) const {
  const point_summary& summary = points[point];
  const group_summary& group = summary.tenants[tenant];
  const tenant_settings& settings = summary.source->scenario.tenants[tenant].settings;
  const device_info* const device = summary.machine->device_of(settings);
  if (!group.ranks || device == nullptr || group.qps_by_device.size() != 1) {
    return std::nullopt;
  }
  const auto least = group.ranks->least_gb_per_s(settings.procs);
  const auto ceiling = source->runs[summary.source->run].probe_of(*device).memory_gb_per_s;
  return least && ceiling ? std::optional{*least / *ceiling} : std::nullopt;
}

}  // namespace cotenant::analysis
