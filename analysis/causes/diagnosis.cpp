#include "analysis/causes/diagnosis.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/causes/rules/rules.hpp"
#include "analysis/statistics/number_text.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {
namespace {

// The main cause has to account for at least half of the time.
constexpr double least_main_share = 0.5;

bool is_saturation(finding_kind kind) {
  return kind == finding_kind::link_saturated || kind == finding_kind::memory_saturated ||
         kind == finding_kind::compute_saturated;
}

/// Below this a cause is not listed. A resource is not called saturated while a good part of it is
/// free, but waste that a setting would remove is worth knowing much sooner.
double least_listed_share(finding_kind kind) {
  if (is_saturation(kind)) {
    return 0.6;
  }
  return kind == finding_kind::context_switching || kind == finding_kind::pageable_memory ? 0.15
                                                                                          : 0.4;
}

std::vector<finding> apply_rules(const device_evidence& evidence) {
  std::vector<finding> all;
  const auto keep = [&](std::optional<finding> found) {
    if (found) {
      all.push_back(std::move(*found));
    }
  };
  for (const auto rule :
       {rules::queue_oversubscribed, rules::link_saturated, rules::memory_saturated,
        rules::compute_saturated, rules::context_switching, rules::too_few_cpus, rules::throttled,
        rules::foreign_process}) {
    keep(rule(evidence));
  }
  for (const tenant_evidence& load : evidence.loads) {
    for (const auto rule : {rules::waiting_for_a_turn, rules::rate_limited, rules::pageable_memory,
                            rules::queue_sharing, rules::no_overlap, rules::dependency_bound,
                            rules::call_bound, rules::no_effect}) {
      keep(rule(evidence, load));
    }
  }
  return all;
}

finding unexplained(const std::vector<finding>& candidates, bool probed,
                    const model::settings& settings) {
  finding found{.kind = finding_kind::unexplained,
                .statement = "The device's ceilings were not measured.",
                .advice = "Run without --no-probe."};
  if (!probed) {
    return found;
  }
  found.statement = "No one cause accounts for most of the time.";
  found.advice =
      workloads::workload_of(settings).relieve(workloads::bottleneck::unknown, settings).advice;
  for (const finding& each : candidates) {
    const std::string name = fmt::format("{}_share", name_of(each.kind));
    if (each.share > 0.0 &&
        std::ranges::count(found.evidence, name, &std::pair<std::string, double>::first) == 0) {
      found.evidence.emplace_back(name, each.share.value_or(0));
    }
  }
  if (!found.evidence.empty()) {
    found.statement += fmt::format(" The nearest is {}, at {}.", name_of(candidates.front().kind),
                                   percent_text(candidates.front().share));
  }
  return found;
}

std::optional<experiment_result> result_of(const experiment& test,
                                           std::span<const point_summary> points) {
  const auto& control = points[test.control].tenants[test.tenant].qps;
  const auto& treated = points[test.treated].tenants[test.tenant].qps;
  if (!control || !treated || control->mean <= 0) {
    return std::nullopt;
  }
  experiment_result shown{.change = test.change,
                          .ratio = treated->mean / control->mean,
                          .ratio_ci95 = ratio_interval(*control, *treated, 1)};
  if (!shown.ratio_ci95) {
    return std::nullopt;
  }
  shown.confirmed = test.expected_ratio > 1
                        ? shown.ratio >= test.expected_ratio && shown.ratio_ci95->low > 1
                        : shown.ratio <= test.expected_ratio && shown.ratio_ci95->high < 1;
  return shown;
}

}  // namespace

std::vector<finding> diagnose(const point_summary& summary, const run_header& run,
                              std::span<const point_summary> points) {
  if (!summary.measured() ||
      !std::ranges::all_of(summary.source->scenario.tenants, &tenant_settings::understood,
                           &tenant::settings)) {
    return {};
  }
  std::vector<finding> candidates;
  for (const device_evidence& evidence : evidence_by_device(summary, run)) {
    std::ranges::move(apply_rules(evidence), std::back_inserter(candidates));
  }
  // An estimated share can exceed 1, which should not rank it higher.
  const auto rank = [](const finding& each) { return std::min(each.share.value_or(-1), 1.0); };
  std::ranges::stable_sort(candidates, std::greater{}, rank);

  std::vector<finding> found;
  for (const finding& each : candidates) {
    const bool repeated = std::ranges::any_of(found, [&](const finding& other) {
      return other.kind == each.kind && other.tenant == each.tenant;
    });
    const bool moot = each.share && !is_saturation(each.kind) && summary.tenants.size() == 1 &&
                      is_saturation(candidates.front().kind) &&
                      candidates.front().share >= full_share;
    if (!repeated && !moot && each.share.value_or(1) >= least_listed_share(each.kind)) {
      found.push_back(each);
    }
  }
  if (found.empty() || rank(found.front()) < least_main_share) {
    found.insert(found.begin(), unexplained(candidates, !run.probes.empty(), summary.settings()));
  }

  for (finding& each : found) {
    for (const experiment& test : summary.source->experiments) {
      if (test.kind == name_of(each.kind) && test.tenant == each.tenant) {
        each.tested = result_of(test, points);
      }
    }
  }
  return found;
}

}  // namespace cotenant::analysis
