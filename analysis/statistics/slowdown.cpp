#include "analysis/statistics/slowdown.hpp"

#include <map>
#include <numeric>

#include "analysis/runs/run_identity.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

std::optional<double> ratio_of(std::optional<double> over, std::optional<double> under) {
  return over && under > 0.0 ? std::optional{*over / under.value_or(1)} : std::nullopt;
}

std::optional<double> mean_qps(const group_summary& group) {
  return group.qps ? std::optional{group.qps->mean} : std::nullopt;
}

}  // namespace

std::vector<interference> interference_of(const model::results& results,
                                          std::span<const point_summary> points) {
  // A baseline from the same run if there is one; merging may have pooled it into an earlier run's.
  std::map<std::string, const group_summary*> baselines;
  const auto keys_for = [&](const point& each, const model::scenario& alone) {
    return std::array{std::to_string(each.run) + workloads::identity_of(alone),
                      setup_of(results.runs[each.run]) + workloads::identity_of(alone)};
  };
  for (const point_summary& each : points) {
    if (each.source->role != point_role::alone) {
      continue;
    }
    for (const auto& key : keys_for(*each.source, each.source->scenario)) {
      baselines.emplace(key, &each.total);
    }
  }

  std::vector<interference> all;
  for (const point_summary& each : points) {
    interference& result = all.emplace_back(
        interference{.tenants = std::vector<tenant_slowdown>(each.tenants.size())});
    if (each.tenants.size() < 2) {
      continue;
    }
    std::vector<double> shares;
    for (std::size_t index = 0; index < each.tenants.size(); ++index) {
      const auto keys = keys_for(*each.source, alone_of(each.source->scenario, index));
      const auto found = baselines.find(baselines.contains(keys[0]) ? keys[0] : keys[1]);
      if (found == baselines.end()) {
        continue;
      }
      const group_summary& alone = *found->second;
      const group_summary& together = each.tenants[index];
      result.tenants[index] = {
          .alone = &alone,
          .qps = ratio_of(mean_qps(alone), mean_qps(together)),
          .p99 = ratio_of(together.latency.quantile_ms(0.99), alone.latency.quantile_ms(0.99))};
      if (const auto share = ratio_of(mean_qps(together), mean_qps(alone))) {
        shares.push_back(*share);
      }
    }
    if (shares.size() == each.tenants.size()) {
      result.weighted_speedup = std::accumulate(shares.begin(), shares.end(), 0.0);
      result.fairness = fairness_of(shares);
    }
  }
  return all;
}

}  // namespace cotenant::analysis
