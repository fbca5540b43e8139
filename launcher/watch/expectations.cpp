#include "launcher/watch/expectations.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>

#include "analysis/causes/attribution.hpp"
#include "analysis/lists.hpp"
#include "analysis/runs/joining/merge.hpp"
#include "launcher/export/deployment.hpp"
#include "launcher/storage/results_reader.hpp"
#include "model/support/error.hpp"

namespace cotenant::launcher {
namespace {

/// The time for which a replica works on one query, without the query's wait for the replica.
std::optional<double> service_ms(const analysis::point_summary& summary, std::size_t tenant) {
  const worker_result* const worker = summary.worker_of(tenant);
  return summary.settings(tenant).paced() && worker != nullptr && worker->service.count > 0
             ? 1e3 * worker->service.mean_s()
             : analysis::query_time_ms(summary.tenants[tenant]);
}

/// A placement stores these from the profiles. A result of `tune` has measured them.
placed_tenant facts_of(const analysis::report& report, const deployed_gpu& gpu,
                       std::size_t tenant) {
  if (const auto& placement = report.placement) {
    return std::ranges::find(placement->gpus, gpu.number, &placed_gpu::number)->tenants.at(tenant);
  }
  placed_tenant facts;
  const auto& slowdowns = report.interferences[gpu.point].tenants;
  if (tenant < slowdowns.size() && slowdowns[tenant].baseline != nullptr) {
    facts.alone_ms = service_ms(*slowdowns[tenant].baseline, 0);
  }
  if (const tenant_observation* seen = report.points[gpu.point].observed(tenant);
      seen != nullptr && seen->qps > 0) {
    facts.kernels_per_query = seen->kernels / seen->qps;
  }
  return facts;
}

analysis::expected_replica expected_of(const analysis::report& report, const deployed_gpu& gpu,
                                       const deployed_replica& replica) {
  const analysis::point_summary& summary = report.points[gpu.point];
  const worker_result& worker = *summary.workers[replica.worker].sample;
  const auto tenant = static_cast<std::size_t>(worker.tenant);
  const model::settings settings = summary.settings(tenant);
  const placed_tenant facts = facts_of(report, gpu, tenant);
  analysis::expected_replica expected{.name = replica.id,
                                      .has_mask = worker.cus.mask.has_value(),
                                      .kernels_per_query = facts.kernels_per_query};
  if (worker.cus.granted < gpu.card.units) {
    expected.units = worker.cus.granted;
  }
  // A trace's rate has peaks that its mean does not show.
  if (settings.replay) {
    return expected;
  }
  if (const auto rate = settings.fixed_rate()) {
    expected.qps = *rate / settings.procs;
  }
  if (const auto in_company_ms = service_ms(summary, tenant); in_company_ms && facts.alone_ms) {
    const double qps = expected.qps.value_or(summary.workers[replica.worker].qps.mean);
    expected.waiting_share = std::clamp(qps * (*in_company_ms - *facts.alone_ms) / 1e3, 0.0, 1.0);
  }
  return expected;
}

deployment deployment_to_expect(const analysis::report& report,
                                const std::optional<unit_set>& gpus) {
  try {
    return deployment_in(report, {.target = export_target::shell, .gpus = gpus});
  } catch (const input_error& error) {
    throw input_error(boost::replace_first_copy(std::string{error.what()}, "export:", "expect:"));
  }
}

}  // namespace

std::vector<analysis::expected_gpu> expectations_in(const std::vector<std::string>& results_files,
                                                    const std::optional<unit_set>& gpus) {
  const results merged = analysis::merge_results(load_all_results(results_files));
  const analysis::report report = analysis::analyse(merged);
  return analysis::mapped(deployment_to_expect(report, gpus), [&](const deployed_gpu& gpu) {
    const analysis::point_summary& summary = report.points[gpu.point];
    const auto activity = summary.activity_on(gpu.card);
    const bool is_steady = std::ranges::none_of(summary.scenario().tenants, [](const tenant& each) {
      return each.settings.replay.has_value();
    });
    return analysis::expected_gpu{
        .under_mps = gpu.under_mps,
        .is_host = !gpu.is_real(),
        .sm_active = is_steady && activity ? activity->sm_active : std::nullopt,
        .replicas = analysis::mapped(gpu.replicas, [&](const deployed_replica& each) {
          return expected_of(report, gpu, each);
        })};
  });
}

}  // namespace cotenant::launcher
