#include "analysis/statistics/slowdown.hpp"

#include <iterator>
#include <map>
#include <numeric>

#include "analysis/runs/joining/run_identity.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

std::optional<double> ratio_of(std::optional<double> over, std::optional<double> under) {
  return over && under > 0.0 ? std::optional{*over / under.value_or(1)} : std::nullopt;
}

tenant_slowdown slowdown_of(const point_summary& baseline, const tenant_summary& together) {
  const tenant_summary& alone = baseline.total;
  tenant_slowdown slowdown{.alone = &alone,
                           .qps = ratio_of(alone.qps_samples.mean(), together.qps_samples.mean()),
                           .baseline = &baseline};
  slowdown.qps_ci95 = interval_around(slowdown.qps, together.qps_samples, alone.qps_samples);
  if (alone.goes_by_score() && together.goes_by_score()) {
    slowdown.score = ratio_of(alone.speeds().mean(), together.speeds().mean());
    slowdown.score_ci95 = interval_around(slowdown.score, together.speeds(), alone.speeds());
  }
  // A lower bound divided by a value is a lower bound. Dividing by a lower bound tells nothing.
  if (!alone.p99_is_lower_bound()) {
    slowdown.p99 = ratio_of(together.p99_ms(), alone.p99_ms());
  }
  if (!together.p99_is_lower_bound()) {
    slowdown.p99_ci95 = interval_around(slowdown.p99, alone.p99_samples, together.p99_samples);
  }
  return slowdown;
}

/// Finds the point in which a tenant ran alone.
class baseline_index {
 public:
  baseline_index(const model::results& results, std::span<const point_summary> points)
      : results_(&results) {
    for (const point_summary& each : points) {
      const point& alone = *each.source;
      if (alone.role == point_role::alone && alone.mirrors) {
        mirrors_[{&results.points[*alone.mirrors], alone.scenario.tenants.front().name}] = &each;
      } else if (alone.role == point_role::alone) {
        for (const std::string& key : keys_for(alone, alone.scenario)) {
          by_key_.emplace(key, &each);
        }
      }
    }
    for (const point_summary& each : points) {
      if (const point& own = *each.source; own.role == point_role::main &&
                                           own.scenario.worker_count() == 1 &&
                                           workloads::single_worker_form(own.scenario, 0)) {
        for (const std::string& key : keys_for(own, own.scenario)) {
          by_key_.emplace(key, &each);
        }
      }
    }
  }

  [[nodiscard]] const point_summary* find(const point& company, std::size_t tenant) const {
    if (const auto found = mirrors_.find({&company, company.scenario.tenants[tenant].name});
        found != mirrors_.end()) {
      return found->second;
    }
    return find(company, alone_of(company.scenario, tenant));
  }

  [[nodiscard]] const point_summary* find(const point& company,
                                          const model::scenario& alone) const {
    for (const std::string& key : keys_for(company, alone)) {
      if (const auto found = by_key_.find(key); found != by_key_.end()) {
        return found->second;
      }
    }
    return nullptr;
  }

 private:
  /// The keys to look a baseline up by, best first. One of the same run goes before one of an
  /// earlier run with the same set-up, and the same seed before any seed.
  [[nodiscard]] std::array<std::string, 4> keys_for(const point& each,
                                                    const model::scenario& alone) const {
    const std::string run = std::to_string(each.run);
    const std::string setup = setup_of(results_->runs[each.run]);
    const std::string seeded = baseline_key(alone);
    const std::string identity = workloads::identity_of(alone);
    return {run + seeded, setup + seeded, run + identity, setup + identity};
  }

  const model::results* results_;
  std::map<std::pair<const point*, std::string>, const point_summary*> mirrors_;
  std::map<std::string, const point_summary*> by_key_;
};

void add_lone_copy(tenant_slowdown& slowdown, const point_summary& summary, std::size_t tenant,
                   const baseline_index& baselines) {
  const auto lone = workloads::single_worker_form(summary.scenario(), tenant);
  slowdown.lone_copy = lone ? baselines.find(*summary.source, *lone) : nullptr;
  if (!lone || slowdown.lone_copy == nullptr) {
    return;
  }
  const tenant_summary& own = summary.tenants[tenant];
  const tenant_summary& single = slowdown.lone_copy->total;
  const bool is_itself = slowdown.lone_copy == &summary;
  if (workloads::has_open_ended_window(*lone)) {
    slowdown.run_time = ratio_of(own.mean_samples.mean(), single.mean_samples.mean());
    if (!is_itself) {
      slowdown.run_time_ci95 =
          interval_around(slowdown.run_time, single.mean_samples, own.mean_samples);
    }
  } else if (!is_itself) {
    slowdown.over_unsplit = ratio_of(own.qps_samples.mean(), single.qps_samples.mean());
    slowdown.over_unsplit_ci95 =
        interval_around(slowdown.over_unsplit, single.qps_samples, own.qps_samples);
  }
}

}  // namespace

std::string baseline_name(const model::scenario& alone) {
  const std::string& name = alone.tenants.front().name;
  return (name == only_tenant ? "one copy" : name) + " alone";
}

std::string baseline_key(const model::scenario& alone) {
  return workloads::identity_of(alone) + std::to_string(alone.common.seed);
}

std::vector<interference> interference_of(const model::results& results,
                                          std::span<const point_summary> points) {
  const baseline_index baselines{results, points};

  std::vector<interference> all;
  for (const point_summary& each : points) {
    interference& result = all.emplace_back(
        interference{.tenants = std::vector<tenant_slowdown>(each.tenants.size())});
    std::vector<double> shares;
    for (std::size_t index = 0; index < each.tenants.size(); ++index) {
      const tenant_summary& own = each.tenants[index];
      if (const auto* alone =
              each.tenants.size() > 1 ? baselines.find(*each.source, index) : nullptr) {
        result.tenants[index] = slowdown_of(*alone, own);
        if (const auto share = ratio_of(own.speeds().mean(), alone->total.speeds().mean())) {
          shares.push_back(*share);
        }
      }
      add_lone_copy(result.tenants[index], each, index, baselines);
    }
    const auto idle =
        std::ranges::count_if(each.scenario().tenants, &tenant_settings::idle, &tenant::settings);
    if (!shares.empty() && std::ssize(shares) + idle == std::ssize(each.tenants)) {
      result.weighted_speedup = std::accumulate(shares.begin(), shares.end(), 0.0);
      result.fairness = fairness_of(shares);
    }
  }
  return all;
}

}  // namespace cotenant::analysis
