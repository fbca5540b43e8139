#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "analysis/causes/rules/remedies.hpp"
#include "analysis/causes/rules/rules.hpp"
#include "analysis/lists.hpp"

namespace cotenant::analysis::rules {
namespace {

facts::delayed::shown_by what_shows(const tenant_evidence& load, const blame& lost) {
  using shown_by = facts::delayed::shown_by;
  if (load.figures->p99_is_lower_bound()) {
    return shown_by::falling_behind;
  }
  return lost.lost_share_of_p99 || !lost.lost_ms ? shown_by::p99 : shown_by::query_time;
}

workloads::relief cure_for(finding_kind kind, const device_evidence& evidence,
                           const tenant_evidence& load) {
  switch (kind) {
    case finding_kind::context_switching:
      return side_by_side(evidence, load);
    case finding_kind::copy_blocked:
      return load.relief_from(workloads::bottleneck::blocked_copies);
    case finding_kind::no_overlap:
      return load.relief_from(workloads::bottleneck::null_stream);
    case finding_kind::link_saturated:
      return advising(advice_kind::share_the_link);
    case finding_kind::memory_saturated:
      return advising(advice_kind::share_the_memory);
    default:
      return units_of_its_own(evidence, load);
  }
}

}  // namespace

std::vector<finding> delayed_by_neighbours(const device_evidence& evidence,
                                           const tenant_evidence& load, const blame& lost) {
  std::map<finding_kind, std::vector<blame_entry>> by_kind;
  for (const blame_entry& each : lost.entries) {
    if (each.neighbour && each.kind != finding_kind::unexplained &&
        each.kind != finding_kind::starved) {
      by_kind[each.kind].push_back(each);
    }
  }
  std::vector<finding> all;
  for (const auto& [kind, entries] : by_kind) {
    const double part = sum_of(entries, &blame_entry::share);
    const auto names = mapped(entries, [&](const blame_entry& each) {
      return evidence.summary->scenario().tenants[each.neighbour.value_or(0)].name;
    });
    workloads::relief cure = cure_for(kind, evidence, load);
    cure.remedies.push_back({.without = entries.front().neighbour});

    all.push_back(cured_by(
        cure, {.kind = kind,
               .share = part * std::max(lost.lost_share, lost.lost_share_of_p99.value_or(0)),
               .facts = facts::delayed{what_shows(load, lost), kind, names, part, lost.lost_share,
                                       lost.lost_ms, load.figures->p99_ms(),
                                       load.alone != nullptr ? load.alone->p99_ms() : std::nullopt},
               .caused_by_neighbours = true}));
  }
  return all;
}

std::optional<finding> starved(const device_evidence& evidence, const tenant_evidence& load,
                               const blame& lost) {
  // Tenants that contend for units each get a part. Only a priority takes nearly all.
  constexpr double starving_loss = 0.95;
  const auto most_urgent = [](const tenant_evidence& each) {
    return each.worker->priorities.empty()
               ? 0
               : std::ranges::min(each.worker->priorities, {}, &priority_record::granted).granted;
  };
  const bool outranked = !evidence.time_sliced() &&
                         std::ranges::any_of(evidence.loads, [&](const tenant_evidence& other) {
                           return most_urgent(other) < most_urgent(load) ||
                                  other.settings.mps_priority < load.settings.mps_priority;
                         });
  const bool gets_next_to_nothing =
      outranked && !load.settings.paced() && lost.lost_share >= starving_loss;
  if (!load.figures->starved && !gets_next_to_nothing) {
    return std::nullopt;
  }
  const auto neighbour = lost.worst_neighbour();
  finding found{
      .kind = finding_kind::starved,
      .share = 1,
      .facts = facts::starved{load.figures->starved, outranked, lost.lost_share, load.qps},
      .caused_by_neighbours = evidence.workers() > 1};
  if (load.settings.mps_priority == mps_level::low) {
    found.advice = {{advice_kind::normal_mps_priority}};
    found.remedies = {{.changes = {{"mps-priority", "normal"}}}};
  }
  found = load.with_relief(workloads::bottleneck::starvation, std::move(found));
  if (evidence.loads.size() > 1) {
    found = cured_by(units_of_its_own(evidence, load), std::move(found));
  }
  if (neighbour) {
    found.remedies.push_back({.without = neighbour});
  }
  return found;
}

}  // namespace cotenant::analysis::rules
