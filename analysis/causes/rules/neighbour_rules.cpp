#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analysis/causes/rules/remedies.hpp"
#include "analysis/causes/rules/rules.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis::rules {
namespace {

/// What the tenant does for that part of its time, given the neighbours' names.
std::string delay_phrase(finding_kind kind, const std::string& names) {
  switch (kind) {
    case finding_kind::time_sliced:
      return "waiting for the time slices of " + names;
    case finding_kind::context_switching:
      return "waiting for the device to switch to and from " + names;
    case finding_kind::copy_blocked:
      return "waiting behind the copies of " + names;
    case finding_kind::link_saturated:
      return "sharing the link with " + names;
    case finding_kind::memory_saturated:
      return "sharing the memory's bandwidth with " + names;
    case finding_kind::no_overlap:
      return "waiting in the same stream as " + names;
    default:
      return "competing for units with the kernels of " + names;
  }
}

std::string loss_phrase(const tenant_evidence& load, const blame& lost, double part) {
  if (load.figures->p99_is_lower_bound()) {
    return fmt::format("It does not keep up as it does alone, and {} of the time that it loses",
                       percent_text(part));
  }
  if (lost.lost_share_of_p99 || !lost.lost_ms) {
    return fmt::format("Its p99 is {} ms, against {} ms alone, and {} of the time that it loses",
                       rounded_text(load.figures->latency.quantile_ms(0.99)),
                       rounded_text(load.alone->latency.quantile_ms(0.99)), percent_text(part));
  }
  return fmt::format("A query takes {} ms longer than alone, and {} of that",
                     rounded_text(lost.lost_ms), percent_text(part));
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
      return {.advice = "No setting divides the link: have one of them move fewer bytes."};
    case finding_kind::memory_saturated:
      return {.advice =
                  "Units of its own do not protect bandwidth: give the other fewer units, or "
                  "another device."};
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
    double part = 0;
    std::vector<std::string> names;
    for (const blame_entry& each : entries) {
      part += each.share;
      names.push_back(evidence.name_of_tenant(each.neighbour.value_or(0)));
    }
    workloads::relief cure = cure_for(kind, evidence, load);
    cure.remedies.push_back({.without = entries.front().neighbour});

    all.push_back({.kind = kind,
                   .share = part * std::max(lost.lost_share, lost.lost_share_of_p99.value_or(0)),
                   .statement = fmt::format("{} goes to {}.", loss_phrase(load, lost, part),
                                            delay_phrase(kind, joined(names, " and "))),
                   .evidence = {{"lost_share", lost.lost_share}, {"share_of_loss", part}},
                   .advice = std::move(cure.advice),
                   .tenant = load.index,
                   .remedies = std::move(cure.remedies),
                   .caused_by_neighbours = true});
  }
  return all;
}

std::optional<finding> starved(const device_evidence& evidence, const tenant_evidence& load,
                               const blame& lost) {
  // Contention for units divides them. Only a priority takes nearly all.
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
      .statement = fmt::format(
          "{}{}.",
          load.figures->starved
              ? "A query of the window had still not finished long after the window closed"
              : fmt::format("It gets {} of its QPS alone", percent_text(1 - lost.lost_share)),
          outranked ? ": work of a higher priority always goes first" : ""),
      .evidence = {{"qps", load.qps}},
      .caused_by_neighbours = evidence.workers() > 1};
  if (load.settings.mps_priority == mps_level::low) {
    found.advice = "Give it mps-priority normal, or units of its own with cus.";
    found.remedies = {{.changes = {{"mps-priority", "normal"}}}};
  }
  found = load.with_relief(workloads::bottleneck::starvation, std::move(found));
  workloads::relief own_units =
      evidence.loads.size() > 1 ? units_of_its_own(evidence, load) : workloads::relief{};
  std::ranges::move(own_units.remedies, std::back_inserter(found.remedies));
  found.advice = found.advice.empty() ? own_units.advice : found.advice;
  if (neighbour) {
    found.remedies.push_back({.without = neighbour});
  }
  return found;
}

}  // namespace cotenant::analysis::rules
