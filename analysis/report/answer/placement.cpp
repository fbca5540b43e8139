#include <algorithm>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/decision/decision.hpp"
#include "analysis/runs/choosing/rating.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

constexpr std::size_t most_named = 8;

std::string some_of(std::vector<std::string> names) {
  if (const std::size_t count = names.size(); count > most_named) {
    names.resize(most_named - 1);
    names.push_back(fmt::format("{} others", count - names.size()));
  }
  return and_list(names);
}

/// "3 GPUs (H200)", or "3 GPUs (2 H200 and 1 L4)".
std::string gpus_text(const std::vector<gpu_kind>& kinds, const std::vector<int>& counts) {
  const auto total = static_cast<int>(sum_of(counts, std::identity{}));
  std::vector<std::string> parts;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    if (counts[kind] > 0) {
      parts.push_back(counts[kind] == total ? kinds[kind].name
                                            : fmt::format("{} {}", counts[kind], kinds[kind].name));
    }
  }
  return fmt::format("{} ({})", counted(total, "GPU"), and_list(parts));
}

std::string placed_sentence(const placement_outcome& outcome) {
  const fleet_placement& decided = *outcome.decided;
  const auto tenants = std::ssize(outcome.shares);
  return fmt::format(
      "{} placed on {}.",
      decided.unplaced.empty()
          ? counted(tenants, "tenant") + (tenants == 1 ? " is" : " are")
          : fmt::format("Of {}, {} {}", counted(tenants + std::ssize(decided.unplaced), "tenant"),
                        tenants, tenants == 1 ? "is" : "are"),
      gpus_text(decided.kinds, outcome.counts));
}

std::string saving_sentence(const placement_outcome& outcome) {
  const std::vector<int>& dedicated = outcome.decided->dedicated_counts;
  const std::string text =
      fmt::format("If no two shared a GPU, they would take {}", sum_of(dedicated, std::identity{}));
  const double cost = outcome.cost_of(outcome.counts).value_or(0);
  const double dedicated_cost = outcome.cost_of(dedicated).value_or(0);
  return dedicated_cost > cost + 0.005
             ? fmt::format("{}, so this saves {:.2f} an hour ({}).", text, dedicated_cost - cost,
                           percent_text(1 - (cost / dedicated_cost)))
             : text + '.';
}

/// "GPU 2", or "GPUs 1-3,5".
template <class Condition>
std::string gpus_where(const placement_outcome& outcome, Condition holds) {
  const unit_set numbers = set_of(filtered(outcome.gpus, holds), &gpu_outcome::number);
  return numbers.empty() ? "" : (numbers.size() == 1 ? "GPU " : "GPUs ") + unit_set_text(numbers);
}

std::string evidence_sentence(const placement_outcome& outcome) {
  const std::string measured = gpus_where(outcome, &gpu_outcome::is_measured);
  const std::string predicted = gpus_where(outcome, std::not_fn(&gpu_outcome::is_measured));
  const bool all_hold =
      std::ranges::all_of(outcome.gpus, [](const gpu_outcome& each) { return each.holds == true; });
  const char* const targets =
      outcome.decided->unplaced.empty() ? "target" : "target of those tenants";
  if (predicted.empty()) {
    return "Every GPU's mix was measured" +
           (all_hold ? fmt::format(", and every {} is met.", targets) : ".");
  }
  if (!measured.empty()) {
    return fmt::format("Measured: {}. Only predicted: {}.{}", measured, predicted,
                       all_hold ? fmt::format(" Every {} is met in those figures.", targets) : "");
  }
  return all_hold ? fmt::format(
                        "Every {} is met at the cautious end of its predicted range. Nothing was "
                        "measured.",
                        targets)
                  : "No GPU has been measured, so all figures are predicted.";
}

void add_shortfalls(sentences& to, const analysis::report& report,
                    const placement_outcome& outcome) {
  std::map<std::optional<bool>, std::vector<std::string>> by_verdict;
  for (const gpu_outcome& gpu : outcome.gpus) {
    const point_summary& shown = report.points[gpu.shown_point];
    for (std::size_t tenant = 0; tenant < shown.tenants.size(); ++tenant) {
      by_verdict[meets_needs(shown, tenant)].push_back(
          fmt::format("{} on GPU {}", shown.scenario().tenants[tenant].name, gpu.number));
    }
  }
  const std::string failed = gpus_where(outcome, [&](const gpu_outcome& each) {
    return report.points[each.measured_point.value_or(each.point)].status == point_status::failed;
  });
  if (!failed.empty()) {
    to.push_back(fmt::format("The measurement of {} failed; the notes say why.", failed));
  }
  if (by_verdict.contains(false)) {
    to.push_back(fmt::format("A rate or a target is missed by {}.", some_of(by_verdict.at(false))));
  }
  if (by_verdict.contains(std::nullopt)) {
    to.push_back(
        fmt::format("The verdict is undecided for {}.", some_of(by_verdict.at(std::nullopt))));
  }
}

std::string placement_action(const placement_outcome& outcome) {
  if (!outcome.decided->unplaced.empty()) {
    return "Do not deploy this placement. Remove the cause of what has no place, and place again.";
  }
  if (outcome.holds != true) {
    return outcome.holds.has_value() ? "Do not deploy this placement."
                                     : "Do not deploy this placement yet.";
  }
  return std::ranges::all_of(outcome.gpus, &gpu_outcome::is_measured)
             ? "Deploy it as the table shows."
             : "Plan for the GPUs in the table, and measure them before you deploy.";
}

next_step placement_step(const analysis::report& report, const placement_outcome& outcome) {
  if (outcome.holds == false) {
    return {};
  }
  if (!std::ranges::all_of(outcome.gpus, &gpu_outcome::is_measured)) {
    return rerun_with(report, "Measure each GPU's mix", "--verify");
  }
  return outcome.holds == true ? exporting(report, outcome.decided->target) : next_step{};
}

}  // namespace

std::string reason_for(const unplaced_tenant& left_out) {
  const auto& [name, cause, kind, needs, has] = left_out;
  switch (cause) {
    case unplaced_cause::too_slow:
      return needs > 1 && needs < 1000
                 ? fmt::format(
                       "even alone on {} and without a queue, it may miss a target by a "
                       "factor of {}",
                       kind, rounded_text(needs))
                 : fmt::format("even alone on {}, it is not shown to meet its targets", kind);
    case unplaced_cause::too_many_replicas:
      return fmt::format("its rate and targets would take more than {:.0f} of {}", has, kind);
    case unplaced_cause::memory:
      return fmt::format("a replica needs {} of memory, and {} has room for {}", bytes_text(needs),
                         kind, bytes_text(has));
    case unplaced_cause::cpus:
      return fmt::format("a replica keeps {} CPUs busy, and {} comes with {:g}",
                         rounded_text(needs), kind, has);
    case unplaced_cause::needs_mps:
      return fmt::format("its settings need MPS, which {} cannot have here", kind);
    default:
      return fmt::format(
          "the best placement found for all tenants takes {:.0f} of {}, and the "
          "fleet has {:.0f}",
          needs, kind, has);
  }
}

decision placement_decision(const analysis::report& report, const placement_outcome& outcome) {
  const fleet_placement& decided = *outcome.decided;
  decision made{.action = {placement_action(outcome)},
                .next = placement_step(report, outcome),
                .points = mapped(outcome.gpus, &gpu_outcome::shown_point)};
  first_seen_map<std::string, std::vector<std::string>> by_reason;
  for (const unplaced_tenant& each : decided.unplaced) {
    by_reason[reason_for(each)].push_back(each.name);
  }
  for (const auto& [reason, names] : by_reason.entries()) {
    made.result.push_back(fmt::format("There is no place for {}: {}.", some_of(names), reason));
  }
  if (outcome.gpus.empty()) {
    return made;
  }
  add_shortfalls(made.result, report, outcome);
  made.result.push_back(placed_sentence(outcome));
  // A placement that misses saves nothing.
  if (outcome.shares.size() > 1 && outcome.holds != false) {
    made.gain.push_back(saving_sentence(outcome));
  }
  if (const auto cost = outcome.cost_of(outcome.counts)) {
    made.cost.push_back(fmt::format("It costs {:.2f} an hour.", *cost));
  }
  if (decided.moved_replicas) {
    made.cost.push_back(fmt::format("Against the earlier placement it moves {}.",
                                    counted(*decided.moved_replicas, "replica")));
  }
  made.certainty.push_back(evidence_sentence(outcome));
  if (std::ranges::any_of(outcome.gpus, [&](const gpu_outcome& each) {
        return report.points[each.point].settings().backend == backend_kind::host;
      })) {
    made.certainty.emplace_back(
        "The kind host stands for a machine's CPUs, so its figures are not a GPU's.");
  }
  made.certainty.push_back(
      fmt::format("The lower bound is {}.", counted(decided.lower_bound, "GPU")));
  if (decided.headroom > 0) {
    made.certainty.push_back(fmt::format(
        "All figures are for rates {:g}% above those of the fleet file.", 100 * decided.headroom));
  }
  if (decided.corrections > 0) {
    made.certainty.push_back(
        fmt::format("The search was corrected by {} that had missed in a measurement.",
                    counted(decided.corrections, "GPU")));
  }
  return made;
}

sentences placement_sentences(const analysis::report& report, const placement_outcome& outcome) {
  const decision made = placement_decision(report, outcome);
  sentences all;
  for (const sentences& part : {made.result, made.gain, made.cost, made.certainty}) {
    append(all, part);
  }
  return all;
}

}  // namespace cotenant::analysis
