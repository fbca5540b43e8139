#include <algorithm>
#include <array>
#include <iterator>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/answer/conclusions.hpp"
#include "analysis/report/answer/places.hpp"
#include "analysis/report/tables/cells.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

std::string throughput_text(const tenant_summary& stats) {
  if (const auto own = stats.total_score()) {
    return "a total score of " + estimate_text(own);
  }
  if (stats.max_rate) {
    return fmt::format("its highest rate of {} QPS", rounded_text(stats.max_rate));
  }
  return (stats.offered_qps ? rounded_text(stats.mean_qps()) : estimate_text(stats.qps)) + " QPS";
}

/// The figures that its targets are about, or else its p99.
std::string latency_text(const tenant_summary& stats, const tenant_settings& settings) {
  std::vector<std::string> parts;
  constexpr auto phrases = names("", " to the first token", " between tokens");
  for (const latency_target& target :
       settings.has_target() ? settings.latency_targets() : std::vector<latency_target>(1)) {
    const latency_histogram* const latency = stats.latencies(target.kind);
    const auto verdict = stats.targets.find(target.name);
    if (target.kind == latency_kind::token_gap && stats.buffered_token_ms) {
      parts.push_back(fmt::format("a buffered stream of {} ms a token",
                                  rounded_text(stats.buffered_token_ms, 2)));
      continue;
    }
    parts.push_back(fmt::format(
        "a p{} of {} ms{}{}", target.percent,
        stats.predicted && target.percent == 99
            ? p99_cell(stats)
            : lower_bound_text(
                  latency != nullptr ? latency->quantile_ms(1 - target.tail()) : std::nullopt,
                  stats.p99_is_lower_bound()),
        phrases.at(static_cast<std::size_t>(target.kind)),
        verdict != stats.targets.end() && verdict->second.is_missed_by_stalls
            ? " apart from its stalls"
            : ""));
  }
  for (const auto& [name, verdict] : stats.targets) {
    if (name == "slo-tokens-per-s") {
      parts.push_back(rounded_text(verdict.value.value_or(0)) + " tokens a second");
    } else if (verdict.figure != nullptr) {
      parts.push_back(verdict.value ? name + ' ' +
                                          figure_text(*verdict.figure,
                                                      {.value = verdict.value,
                                                       .is_lower_bound = verdict.is_lower_bound})
                                    : "no " + name);
    }
  }
  return and_list(parts);
}

std::string merit_text(const target_contest& contest, const model::scenario& scenario) {
  const auto favoured = mapped(beneficiaries_of(scenario),
                               [&](std::size_t tenant) { return scenario.tenants[tenant].name; });
  const bool is_closed = scenario.tenants.size() == 1 && !scenario.tenants.front().settings.paced();
  const std::array<std::string, 5> merits{is_closed ? "the most throughput" : "the highest rate",
                                          "the most throughput for " + and_list(favoured),
                                          "the fewest workers", "the fewest units",
                                          "the most room under the target"};
  std::vector<std::string> parts;
  for (const best_by reason : contest.reasons | std::views::take(2)) {
    parts.push_back(merits.at(static_cast<std::size_t>(reason)));
  }
  return parts.empty() ? "is level with the rest" : "had " + joined(parts, ", with ");
}

/// With `varies`, the values that tell the best point from the rest of its contest. Without, those
/// that tell the contest from other contests.
std::string distinction(const analysis::design& design, const target_contest& contest,
                        bool varies) {
  return point_text(design, contest.best, [&](const dimension& each) {
    return (each.distinct(contest.points).size() > 1) == varies;
  });
}

/// Why the best point may not be relied on. Empty if nothing speaks against it.
std::string doubt_about(const analysis::report& report, const target_contest& contest) {
  return contest.meeting > 0 && misses_at_a_lower_rate(report, contest.points, contest.best)
             ? ", although a lower rate missed the target"
             : "";
}

std::string contest_sentence(const analysis::report& report, const target_contest& contest) {
  const point_summary& best = report.points[contest.best];
  const std::string target = targets_text(best.scenario());
  const std::string name = distinction(report.design, contest, true);
  std::string claim;
  if (contest.meeting == 0 && contest.undecided > 0) {
    claim = fmt::format("it is undecided whether {} is met", target);
    if (contest.undecided > 1) {
      claim += fmt::format(" at {} points, of which the best is {}", contest.undecided, name);
    } else if (contest.points.size() > 1) {
      claim = fmt::format("only {} may meet {}, and that is undecided", name, target);
    }
  } else if (contest.points.size() == 1) {
    claim = fmt::format("{} is {}",
                        contest.meeting == 0 && target == "every target" ? "a target" : target,
                        contest.meeting == 0 ? "missed" : "met");
  } else if (contest.meeting == 0) {
    claim = fmt::format("no point meets {}, and {} comes nearest", target, name);
  } else if (contest.meeting == 1) {
    claim = fmt::format("only {} {} {}", name, contest.undecided > 0 ? "is shown to meet" : "meets",
                        target);
  } else {
    claim = fmt::format("of the {} points that meet {}, {} {}", contest.meeting, target, name,
                        merit_text(contest, best.scenario()));
  }
  // A tenant's name keeps its spelling at the start of a sentence.
  const std::string where = distinction(report.design, contest, false);
  claim = where.empty() || (contest.points.size() == 1 && report.design.points.size() == 1)
              ? capitalised(claim)
              : fmt::format("For {}, {}", where, claim);
  return fmt::format("{}: {}{}.", claim, figures_text(best), doubt_about(report, contest));
}

}  // namespace

bool misses_at_a_lower_rate(const analysis::report& report, const std::vector<std::size_t>& points,
                            std::size_t best) {
  const dimension* const axis = main_axis(report.design);
  if (axis == nullptr || axis->spec == nullptr || !axis->spec->axis.sets_load) {
    return false;
  }
  const auto rate_at = [&](std::size_t index) {
    const model::scenario& scenario = report.points[index].scenario();
    return scenario.tenants[scenario.tenant_named(axis->tenant).value_or(0)]
        .settings.fixed_rate()
        .value_or(0);
  };
  const std::string rest = report.design.label(best, {axis->name});
  return std::ranges::any_of(points, [&](std::size_t index) {
    return rate_at(index) > 0 && rate_at(index) < rate_at(best) &&
           meets_needs(report.points[index]) == false &&
           report.design.label(index, {axis->name}) == rest;
  });
}

std::string targets_text(const model::scenario& scenario) {
  std::set<nanoseconds> targets;
  for (const auto& [name, settings] : scenario.tenants) {
    if (settings.slo_first_token || settings.slo_token_gap || settings.slo_tokens_per_s ||
        !settings.slo.empty()) {
      return "every target";
    }
    if (settings.slo_p99) {
      targets.insert(*settings.slo_p99);
    }
  }
  return targets.size() == 1
             ? fmt::format("the p99 target of {:g} ms", to_seconds(*targets.begin()) * 1e3)
             : "every target";
}

std::string figures_text(const point_summary& summary, const std::string& subject_if_alone) {
  constexpr std::size_t most_tenants_named = 4;
  const auto& tenants = summary.scenario().tenants;
  const std::size_t neediest = neediest_tenant(rating_of(summary).value_or(rating{}));
  std::vector<std::string> parts;
  for (std::size_t tenant = 0; tenant < tenants.size(); ++tenant) {
    const auto& [name, settings] = tenants[tenant];
    const tenant_summary& stats = summary.tenants[tenant];
    if (!stats.qps || settings.idle() ||
        (tenants.size() > most_tenants_named && tenant != neediest)) {
      continue;
    }
    const std::string& subject = tenants.size() == 1 ? subject_if_alone : name;
    if (stats.falls_behind() && !settings.has_target()) {
      parts.push_back(fmt::format(
          "{} {} at {}", subject,
          stats.overloaded() ? "falls behind its rate" : "fails over 1% of its requests",
          throughput_text(stats)));
      continue;
    }
    const bool tail_counts =
        (settings.has_target() || settings.paced()) && stats.latency.count() > 0;
    parts.push_back(tail_counts ? fmt::format("{} has {} at {}", subject,
                                              latency_text(stats, settings), throughput_text(stats))
                                : fmt::format("{} gets {}", subject, throughput_text(stats)));
  }
  return and_list(parts);
}

sentences target_sentences(const analysis::report& report) {
  std::vector<target_contest> contests = report.contests;
  std::ranges::stable_partition(contests,
                                [](const target_contest& each) { return each.meeting > 0; });
  sentences all;
  if (contests.size() <= most_contests_named) {
    for (const target_contest& each : contests) {
      all.push_back(contest_sentence(report, each));
    }
    return all;
  }
  std::vector<std::size_t> judged;

  for (const target_contest& each : contests) {
    std::ranges::copy(each.points, std::back_inserter(judged));
  }
  std::ranges::sort(judged);
  const auto meeting = filtered(
      judged, [&](std::size_t index) { return meets_needs(report.points[index]) == true; });
  const bool any_undecided =
      std::ranges::any_of(contests, [](const target_contest& each) { return each.undecided > 0; });
  if (meeting.empty()) {
    return {any_undecided ? "No point is shown to meet its targets, and some are undecided."
                          : "No point meets its targets."};
  }
  const std::string where = place_names{report.design, judged}.of(meeting);
  return {fmt::format(
      "The targets are met {}; a table has the best point for each kind of work.",
      where.empty() ? "at every point" : (any_undecided ? "for " : "only for ") + where)};
}

}  // namespace cotenant::analysis
