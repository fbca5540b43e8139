#include "analysis/statistics/comparison.hpp"

#include <algorithm>
#include <utility>

#include "model/settings/setting_spec.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/query_profile.hpp"
#include "workloads/settings_reader.hpp"

namespace cotenant::analysis {
namespace {

void add_other_settings(std::vector<side_effect>& effects, const figure_subject& from,
                        const figure_subject& to, std::string_view by) {
  const model::settings before = from.settings();
  const model::settings after = to.settings();
  for (const auto table = workloads::settings_in(std::array{before, after});
       const setting_spec& spec : *table) {
    const bool compared = std::ranges::count(split(by, '.'), spec.name) != 0;
    if (!compared && spec.scope != setting_scope::method && spec.applies(before) &&
        spec.applies(after) && spec.get(before) != spec.get(after)) {
      effects.push_back({std::string{spec.name},
                         {.kind = caution_kind::setting_differs,
                          .texts = {spec.name, spec.display(before), spec.display(after)}}});
    }
  }
}

void add_consequences(std::vector<side_effect>& effects, const figure_subject& from,
                      const figure_subject& to) {
  const model::settings& before = from.settings();
  const model::settings& after = to.settings();
  const auto in_one_arm = [&](auto holds) { return holds(before) != holds(after); };
  if (in_one_arm([](const model::settings& each) { return each.under_mps(); }) &&
      !before.hw_queues && !after.hw_queues && !before.is_predicted()) {
    effects.push_back({"hw-queues", {caution_kind::mps_lowers_queues}});
  }
  if (in_one_arm(
          [](const model::settings& each) { return each.sharing == sharing_mode::threads; }) &&
      std::max(before.procs, after.procs) > 1) {
    effects.push_back({"hw-queues", {caution_kind::threads_share_queues}});
  }
  if (!in_one_arm([](const model::settings& each) { return each.masked(); })) {
    return;
  }
  const auto kind_of = [](const model::settings& each) {
    return workloads::query_of(each).pattern.value_or(workloads::issue_pattern{}).stream_kind;
  };
  const worker_result* const one = from.point.worker_of(from.tenant.value_or(0));
  const worker_result* const other = to.point.worker_of(to.tenant.value_or(0));
  if (one != nullptr && other != nullptr && kind_of(before) == kind_of(after) &&
      one->streams.blocking != other->streams.blocking) {
    effects.push_back({"stream-flags", {caution_kind::mask_fixes_blocking}});
  }
  if (after.backend == backend_kind::hip) {
    effects.push_back({"hw-queues", {caution_kind::masked_streams_have_queues}});
  }
}

/// A prediction's range stands in for the spread of trials.
void add_range(estimate& arm, const figure_spec& metric, const figure_subject& of) {
  if (const auto range = metric.read(of).ci95;
      range && of.point.is_predicted() && !arm.range && arm.mean > 0) {
    arm.range = {range->low / arm.mean, range->high / arm.mean};
  }
}

/// The figure to compare. At fixed rates it is the p99. Where that is only a lower bound it is QPS,
/// unless QPS would only compare two offered rates.
std::string metric_for(const comparison_request& request, const figure_subject& from,
                       const figure_subject& to) {
  const tenant_summary& before = from.summary();
  const tenant_summary& after = to.summary();
  const auto has_score = [](const model::settings& each) {
    // At a rate the copies' scores have no total.
    return !each.paced() && workloads::query_of(each).better_score.has_value();
  };
  const bool has_scores = has_score(from.settings()) && has_score(to.settings());
  if (request.metric && (request.metric != "score" || has_scores)) {
    return *request.metric;
  }
  const auto rate_before = from.settings().fixed_rate();
  const auto rate_after = to.settings().fixed_rate();
  if (!rate_before || !rate_after) {
    return has_scores ? "score" : "qps";
  }
  const bool by_throughput =
      (before.falls_behind() && after.falls_behind()) ||
      (rate_before == rate_after && (before.falls_behind() || after.falls_behind()));
  return by_throughput ? "qps" : "p99";
}

/// An estimate that has a derived figure's value and interval, since that has no samples of its
/// own.
std::optional<estimate> estimate_behind(const figure_spec& figure, const figure_subject& of) {
  const figure_value found = figure.read(of);
  const std::size_t samples = of.point.independent_trials;
  if (!found.value) {
    return std::nullopt;
  }
  if (!found.ci95 || samples < 2) {
    return estimate{.mean = *found.value, .samples = 1};
  }
  const double error = found.ci95->half_width() / t_factor(static_cast<double>(samples - 1), 0.05);
  return estimate{.mean = *found.value,
                  .variance = error * error * static_cast<double>(samples),
                  .samples = samples};
}

}  // namespace

const figure_spec& metric_between(const comparison_request& request, const figure_subject& from,
                                  const figure_subject& to) {
  return figure_named(metric_for(request, from, to));
}

comparison compare_tenant(const comparison_request& request, const figure_subject& from,
                          const figure_subject& to, std::size_t family) {
  const tenant_summary& before = from.summary();
  const tenant_summary& after = to.summary();
  const figure_spec& metric = metric_between(request, from, to);
  comparison result{.request = request,
                    .tenant = to.tenant.value_or(0),
                    .metric = &metric,
                    .higher_is_faster = metric.higher_is_better(after)};
  const bool same_rate =
      from.settings().fixed_rate() && from.settings().fixed_rate() == to.settings().fixed_rate();
  result.is_overloaded = after.overloaded();
  result.falls_behind = after.p99_is_lower_bound() && before.qps && !before.p99_is_lower_bound();
  // Cases are defined by their differences, which the table lists.
  if (!request.compares_cases()) {
    add_other_settings(result.also_changed, from, to, request.by);
  }
  add_consequences(result.also_changed, from, to);

  result.lower_bound = metric.read(from).is_lower_bound || metric.read(to).is_lower_bound ||
                       (metric.unit == figure_unit::ms &&
                        (before.p99_is_lower_bound() || after.p99_is_lower_bound()));
  // Under `rate max` the rates that the searches found vary far more than the QPS at one rate.
  const bool searched = metric.key == "qps" && from.settings().rate.rule == rate_rule::most &&
                        to.settings().rate.rule == rate_rule::most;
  const auto& samples = (searched ? figure_named("max_rate") : metric).samples;
  const sample_set baseline = samples ? samples(from) : sample_set{};
  const sample_set candidate = samples ? samples(to) : sample_set{};
  auto arms = baseline.against(candidate);
  if (!samples) {
    const auto first = estimate_behind(metric, from);
    const auto second = estimate_behind(metric, to);
    arms = first && second ? std::optional{std::pair{*first, *second}} : std::nullopt;
  }
  if (result.lower_bound || !arms || arms->first.mean <= 0) {
    return result;
  }

  add_range(arms->first, metric, from);
  add_range(arms->second, metric, to);
  result.paired = baseline.pairs_with(candidate);
  result.ratio = arms->second.mean / arms->first.mean;
  result.ratio_ci95 = ratio_interval(arms->first, arms->second, family);
  result.outcome = verdict_of(result.ratio_ci95, request.margin, result.higher_is_faster);
  // A shortfall within the margin still makes a queue that grows without end.
  if (result.outcome == verdict::same && metric.is_speed && same_rate &&
      before.overloaded() != after.overloaded()) {
    result.outcome = after.overloaded() ? verdict::slower : verdict::faster;
  }
  if (result.outcome == verdict::inconclusive) {
    result.repeats_needed = repeats_to_decide(arms->first, arms->second, request.margin, family);
  }
  return result;
}

std::string_view comparison::outcome_name() const {
  if (metric->is_speed || outcome == verdict::same || outcome == verdict::inconclusive) {
    return name_of(outcome);
  }
  return outcome == verdict::faster ? "better" : "worse";
}

bool comparison::excludes_loss(double loss) const {
  return ratio_ci95 && !falls_behind &&
         (higher_is_faster ? ratio_ci95->low > 1 - loss : ratio_ci95->high < 1 + loss);
}

std::vector<comparison> compare_points(std::span<const comparison_request> requests,
                                       std::span<const point_summary> points,
                                       const subject_finder& subject_of) {
  const auto arm_at = [&](std::size_t point, std::size_t tenant) {
    return subject_of ? subject_of(point, tenant) : figure_subject{points[point], tenant};
  };
  const auto tenants_of = [&](const comparison_request& request) {
    // A tenant that is idle on both sides has nothing to compare.
    const auto& before = points[request.baseline].scenario().tenants;
    const auto& after = points[request.candidate].scenario().tenants;
    std::vector<std::size_t> tenants;
    for (std::size_t tenant = 0; tenant < std::min(before.size(), after.size()); ++tenant) {
      if (!before[tenant].settings.idle() || !after[tenant].settings.idle()) {
        tenants.push_back(tenant);
      }
    }
    return tenants;
  };
  std::size_t family = 0;
  for (const auto& request : requests) {
    if (points[request.baseline].measured() && points[request.candidate].measured()) {
      family += tenants_of(request).size();
    }
  }
  std::vector<comparison> all;
  for (const auto& request : requests) {
    for (const std::size_t tenant : tenants_of(request)) {
      all.push_back(compare_tenant(request, arm_at(request.baseline, tenant),
                                   arm_at(request.candidate, tenant), family));
    }
  }
  return all;
}

}  // namespace cotenant::analysis
