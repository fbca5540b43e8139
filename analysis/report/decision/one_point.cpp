#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/decision/decision.hpp"
#include "analysis/report/wording/wording.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

constexpr std::size_t most_causes = 3;

/// The findings that matter most, of which those in the same words stand together. The neediest
/// tenant's come first.
std::vector<std::vector<const finding*>> leading_findings(const analysis::report& report,
                                                          std::size_t point) {
  const std::vector<finding>& findings = report.findings[point];
  const std::size_t neediest = neediest_tenant(rating_of(report.points[point]).value_or(rating{}));
  first_seen_map<std::string, std::vector<const finding*>> by_words;
  for (const finding& each : findings) {
    const bool leads = &each == main_finding(findings, each.tenant) || each.tested || !each.share;
    if (leads && each.kind != finding_kind::rate_limited) {
      by_words[named_statement(each, {}) + experiment_text(each)].push_back(&each);
    }
  }
  auto all = by_words.values();
  std::ranges::stable_partition(all, [&](const auto& alike) {
    return std::ranges::count(alike, neediest, &finding::tenant) > 0;
  });
  all.resize(std::min(all.size(), most_causes));
  return all;
}

/// Empty where there is no verdict to act on.
std::string verdict_action(const point_summary& summary) {
  const auto& tenants = summary.scenario().tenants;
  const auto met = meets_needs(summary);
  if (!met) {
    return "Do not rely on this yet: the verdict is undecided.";
  }
  if (!*met) {
    return "Do not run it like this.";
  }
  if (const auto seeker = summary.scenario().tenant_seeking_rate();
      seeker && summary.tenants[*seeker].max_rate) {
    return fmt::format("Send {} at most {} QPS.", tenants.size() > 1 ? tenants[*seeker].name : "it",
                       rounded_text(summary.tenants[*seeker].max_rate));
  }
  const bool has_need =
      std::ranges::any_of(tenants, &tenant_settings::has_target, &tenant::settings) ||
      (tenants.size() == 1 && tenants.front().settings.fixed_rate());
  return has_need ? "Keep these settings." : "";
}

/// Advice about throughput cannot help a lone worker whose query outlasts its target.
std::string too_slow_alone(const point_summary& summary) {
  const auto target = summary.settings().slo_p99;
  const auto service_ms = summary.tenants.front().service_ms;
  return summary.workers.size() == 1 && target && meets_needs(summary) == false &&
                 service_ms > to_seconds(*target) * 1e3
             ? fmt::format(
                   "A query takes {} ms without any waiting, so make it faster, or ease the "
                   "target.",
                   rounded_text(service_ms))
             : "";
}

}  // namespace

sentences causes_at(const analysis::report& report, std::size_t point) {
  sentences all;
  for (const auto& alike : leading_findings(report, point)) {
    const finding& first = *alike.front();
    if (first.kind != finding_kind::unexplained) {
      const std::string tested = experiment_text(first);
      all.push_back(named_statement(first, tenants_of(alike, report.points[point].scenario())) +
                    (tested.empty() ? "" : ' ' + tested));
    }
  }
  return all;
}

decision one_point_decision(const analysis::report& report, std::size_t point) {
  const point_summary& summary = report.points[point];
  decision made{.result = conclusions_of(report), .next = step_for(report, point)};
  const std::string verdict = verdict_action(summary);
  if (!verdict.empty()) {
    made.action.push_back(verdict);
  }
  const std::string too_slow = too_slow_alone(summary);
  if (!too_slow.empty()) {
    made.action.push_back(too_slow);
  }
  const bool wants_change = verdict.empty() || (meets_needs(summary) == false && too_slow.empty());
  if (const auto seeker = summary.scenario().tenant_seeking_rate()) {
    if (const auto range = summary.tenants[*seeker].max_rate_ci95;
        range && std::isfinite(range->high)) {
      made.certainty.push_back(
          fmt::format("The true limit may be higher, up to {} QPS.", rounded_text(range->high)));
    }
  }
  for (const auto& alike : leading_findings(report, point)) {
    const finding& first = *alike.front();
    const auto names = tenants_of(alike, summary.scenario());
    made.why.push_back(named_statement(first, names));
    if (wants_change && !first.advice.empty()) {
      made.action.push_back((names.empty() ? "" : "For " + and_list(names) + ": ") +
                            advice_text(first.advice));
    }
    if (const std::string tested = experiment_text(first); !tested.empty()) {
      made.why.push_back(tested);
    }
  }
  if (made.action.empty()) {
    made.action.emplace_back("These figures point to no change.");
  }
  if (!summary.is_predicted() && summary.trials.size() == 1 &&
      !summary.scenario().tenant_seeking_rate()) {
    made.certainty.emplace_back("One trial cannot show how much its figures vary.");
  }
  return made;
}

}  // namespace cotenant::analysis
