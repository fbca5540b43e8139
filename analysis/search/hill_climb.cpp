#include <algorithm>
#include <ranges>

#include "analysis/search/strategies.hpp"

namespace cotenant::analysis {
namespace {

// One short trial can be off by several percent, so whatever comes this near may be the best.
constexpr double contending_share = 0.9;

constexpr std::size_t leading_finalists = 3;
constexpr std::size_t trials_of_a_finalist = 3;

// More queries in flight always give a little more QPS, for twice the latency. So among candidates
// whose QPS is within the margin of a comparison, the lowest p99 wins.
constexpr double tying_share = 1 - default_margin;

using leaderboard = std::vector<const search::entry*>;

bool contends(const search::entry& other, const rating& best) {
  return other.rating.level == best.level && other.rating.merit >= contending_share * best.merit;
}

bool try_a_neighbour(search& engine, const landscape& candidates, nanoseconds reserve) {
  const leaderboard ranked = engine.ranked();
  return std::ranges::any_of(ranked, [&](const search::entry* each) {
    // One that has more QPS but misses the target may be a step away from meeting it.
    const bool overshoots = each->rating.level == attainment::off_target &&
                            !each->scenario().tenants.front().settings.paced() &&
                            each->rating.qps * contending_share > ranked.front()->rating.qps;
    return (contends(*each, ranked.front()->rating) || overshoots) &&
           std::ranges::any_of(candidates.neighbours(each->scenario()),
                               [&](const model::scenario& next) {
                                 return engine.try_new(next, reserve) != nullptr;
                               });
  });
}

/// The lowest p99 among the candidates that tie with the leader and have this many trials.
const search::entry* quickest_of_the_tied(const leaderboard& ranked, std::size_t trials) {
  const search::entry* chosen = ranked.front();
  for (const search::entry* each : ranked) {
    if (contends(*each, ranked.front()->rating) &&
        each->rating.merit >= tying_share * ranked.front()->rating.merit &&
        each->tried.trials.size() >= trials && each->rating.quicker_than(chosen->rating)) {
      chosen = each;
    }
  }
  return chosen;
}

/// A leader that was lucky drops as its trials add up, and the new leader is then measured too.
bool measure_a_finalist(search& engine) {
  const leaderboard ranked = engine.ranked();
  if (ranked.empty()) {
    return false;
  }
  const search::entry* next = quickest_of_the_tied(ranked, 1);
  for (const search::entry* each : ranked | std::views::take(leading_finalists)) {
    if (contends(*each, ranked.front()->rating) &&
        each->tried.trials.size() < next->tried.trials.size()) {
      next = each;
    }
  }
  return next->tried.trials.size() < trials_of_a_finalist && engine.try_again(*next);
}

}  // namespace

std::optional<search_result> hill_climb(search& engine, const landscape& candidates) {
  engine.try_new(candidates.start);
  if (engine.ranked().empty()) {
    return std::nullopt;
  }
  const nanoseconds for_finalists = engine.time_left() / 5;
  for (const model::scenario& each : candidates.likely_winners) {
    engine.try_new(each, for_finalists);
  }
  // Measuring the finalists can change the leader, whose neighbours may be untried.
  while (try_a_neighbour(engine, candidates, for_finalists) || measure_a_finalist(engine)) {
  }
  const leaderboard ranked = engine.ranked();
  return engine.finish(
      ranked.empty()
          ? candidates.start
          : quickest_of_the_tied(ranked, ranked.front()->tried.trials.size())->scenario());
}

}  // namespace cotenant::analysis
