#include "analysis/report/printers/placement_json.hpp"

#include "analysis/lists.hpp"
#include "analysis/report/answer/conclusions.hpp"
#include "model/support/json.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::analysis {
namespace {

json gpu_json(const analysis::report& report, const placement_outcome& outcome,
              const gpu_outcome& gpu) {
  const model::scenario& scenario = report.points[gpu.point].scenario();
  json replicas = json::array();
  for (std::size_t tenant = 0; tenant < scenario.tenants.size(); ++tenant) {
    const model::settings settings = scenario.settings_of(tenant);
    const auto of_one = [&](std::optional<double> whole) {
      return whole ? json(*whole / settings.procs) : json();
    };
    const json replica = {{"tenant", scenario.tenants[tenant].name},
                          {"rate", of_one(settings.fixed_rate())},
                          {"usual_rate", of_one(outcome.usual_rate(report.points, gpu, tenant))},
                          {"service_breaking_rate", as_json(gpu.tenants[tenant].breaking_rate)},
                          {"service_breaks_later", gpu.tenants[tenant].breaks_later},
                          {"load", of_one(gpu.tenants[tenant].load)},
                          {"settings", workloads::settings_json(settings)}};
    replicas.insert(replicas.end(), static_cast<std::size_t>(settings.procs), replica);
  }
  return {{"number", gpu.number},
          {"kind", gpu.kind},
          {"sharing", as_json(scenario.common.sharing)},
          {"verified", gpu.is_measured() && gpu.holds == true},
          {"verdict", verdict_name(gpu.holds)},
          {"point", report.number_of(gpu.shown_point)},
          {"predicted_point", report.number_of(gpu.point)},
          {"replicas", replicas}};
}

}  // namespace

json placement_json(const analysis::report& report) {
  if (!report.placement) {
    return nullptr;
  }
  const placement_outcome& outcome = *report.placement;
  const fleet_placement& decided = *outcome.decided;
  const auto unplaced = mapped(decided.unplaced, [](const unplaced_tenant& each) {
    return json{{"name", each.name}, {"cause", as_json(each.cause)}, {"reason", reason_for(each)}};
  });
  return {
      {"gpu_count", outcome.gpus.size()},
      {"cost", as_json(outcome.cost_of(outcome.counts))},
      {"lower_bound", decided.lower_bound},
      {"dedicated_gpu_count", static_cast<int>(sum_of(decided.dedicated_counts, std::identity{}))},
      {"dedicated_cost", as_json(outcome.cost_of(decided.dedicated_counts))},
      {"headroom", decided.headroom},
      {"target", as_json(decided.target)},
      {"verdict", verdict_name(outcome.holds)},
      {"moved_replicas", as_json(decided.moved_replicas)},
      {"corrections", decided.corrections},
      {"unplaced", unplaced},
      {"gpus", mapped(outcome.gpus,
                      [&](const gpu_outcome& each) { return gpu_json(report, outcome, each); })}};
}

}  // namespace cotenant::analysis
