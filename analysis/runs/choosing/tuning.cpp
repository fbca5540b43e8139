#include "analysis/runs/choosing/tuning.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

bool winner_is_confirmed(const comparison& gain, const rating& start, const rating& winner) {
  if (start.level != winner.level) {
    return winner.beats(start);
  }
  const bool level_in_merit = std::abs(winner.merit - start.merit) <= default_margin * start.merit;
  if (start.level == attainment::off_target && !level_in_merit) {
    return winner.beats(start);
  }
  // A gain that may be noise is not worth a longer tail.
  return gain.outcome == verdict::faster || (gain.outcome == verdict::inconclusive &&
                                             winner.beats(start) && !start.quicker_than(winner));
}

std::optional<std::size_t> better_arm(const comparison& gain, std::span<const point_summary> points,
                                      tuning_goal goal) {
  const auto start = rating_of(points[gain.request.baseline], goal);
  const auto winner = rating_of(points[gain.request.candidate], goal);
  if (!start || !winner) {
    return std::nullopt;
  }
  return winner_is_confirmed(gain, *start, *winner) ? gain.request.candidate
                                                    : gain.request.baseline;
}

/// The best of the winners that had fresh trials. There are several if the first ones failed them.
std::optional<std::size_t> best_confirmed(std::span<const point_summary> points, std::size_t run,
                                          tuning_goal goal) {
  std::optional<std::size_t> best;
  std::tuple<bool, attainment, double> best_rank;
  for (std::size_t index = 0; index < points.size(); ++index) {
    const point_summary& each = points[index];
    if (const auto rated = each.source->role == point_role::main && each.source->run == run
                               ? rating_of(each, goal)
                               : std::nullopt) {
      if (const std::tuple rank{meets_needs(each) == true, rated->level, rated->merit};
          !best || rank > best_rank) {
        best = index;
        best_rank = rank;
      }
    }
  }
  return best;
}

}  // namespace

search_points search_points_of(const model::results& results, std::span<const point_summary> points,
                               std::size_t run) {
  search_points found;
  std::map<std::size_t, rating> ratings;
  for (std::size_t index = 0; index < points.size(); ++index) {
    const point& each = results.points[index];
    if (each.role != point_role::candidate || each.run != run) {
      continue;
    }
    const std::size_t start = found.start.value_or(index);
    found.start = start;
    if (index == start && each.trials.empty()) {
      continue;  // predictions passed it over
    }
    (each.scenario.tenants.size() < results.points[start].scenario.tenants.size() ? found.alone
                                                                                  : found.ranked)
        .push_back(index);
    ratings[index] =
        rating_of(points[index], results.runs[run].known_goal()).value_or(rating{.merit = -1});
  }
  for (auto* list : {&found.ranked, &found.alone}) {
    std::ranges::stable_sort(*list, &rating::beats,
                             [&](std::size_t index) -> const rating& { return ratings[index]; });
  }
  return found;
}

std::vector<tuning_outcome> tuning_outcomes(const model::results& results,
                                            std::span<const comparison> comparisons,
                                            std::span<const point_summary> points) {
  std::vector<tuning_outcome> outcomes;
  for (std::size_t run = 0; run < results.runs.size(); ++run) {
    const run_header& header = results.runs[run];
    const auto gain = std::ranges::find_if(comparisons, [&](const comparison& each) {
      return each.request.by == by_tuning && results.points[each.request.baseline].run == run;
    });
    tuning_outcome outcome{.goal = header.known_goal()};
    std::optional<std::size_t> chosen;
    if (gain != comparisons.end()) {
      outcome.gain = *gain;
      chosen = better_arm(*gain, points, outcome.goal);
    } else if (header.goal && !results.paired) {
      chosen = best_confirmed(points, run, outcome.goal);
    }
    if (!chosen) {
      continue;
    }
    const point_summary& summary = points[outcome.recommended = *chosen];
    if (std::ranges::any_of(summary.scenario().tenants, &tenant_settings::has_target,
                            &tenant::settings)) {
      outcome.target_met = meets_needs(summary);
    }
    outcome.command = command_line_for(workloads::as_run(*summary.source));
    outcome.deployment = deployment_of(summary, header.search.value_or(search_account{}).observer);
    outcomes.push_back(std::move(outcome));
  }
  return outcomes;
}

}  // namespace cotenant::analysis
