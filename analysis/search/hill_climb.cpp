#include "analysis/search/hill_climb.hpp"

#include <algorithm>
#include <set>

#include "launcher/endings.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {
namespace {

// One short trial can be off by several percent, so whatever comes this near may be the best.
constexpr double contending_share = 0.9;

constexpr std::size_t leading_finalists = 3;
constexpr int trials_of_a_finalist = 3;

// More in flight always finds a little more QPS, for twice the latency. So of those that a
// comparison would call the same, the lowest p99 wins.
constexpr double level_share = 1 - default_margin;

class hill_climb {
 public:
  hill_climb(const search_space& space, launcher::evaluator& evaluator)
      : space_(&space), evaluator_(&evaluator) {}

  search_result run() {
    is_new(space_->start());
    enter(space_->start());
    if (ranked_.empty()) {
      throw trial_failure("the starting point cannot be measured, so there is nothing to tune");
    }
    reserved_for_finalists_ = time_left() / 5;
    for (const model::settings& candidate : space_->initial_candidates()) {
      try_candidate(candidate);
    }
    // Measuring the finalists can change the leader, whose neighbours may be untried.
    while (try_a_neighbour() || measure_a_finalist()) {
    }
    return {.winner = single_tenant(winner()), .exhaustive = exhaustive_};
  }

 private:
  struct entry {
    model::settings settings;
    analysis::score score;
    int trials = 1;
  };

  bool is_new(const model::settings& candidate) {
    return seen_.insert(workloads::identity_of(single_tenant(candidate))).second;
  }

  [[nodiscard]] nanoseconds time_left() const {
    return evaluator_->time_left(single_tenant(ranked_.front().settings));
  }

  [[nodiscard]] bool contends(const entry& other) const {
    const analysis::score& best = ranked_.front().score;
    return other.score.level == best.level && other.score.merit >= contending_share * best.merit;
  }

  void rank() { std::ranges::stable_sort(ranked_, &analysis::score::beats, &entry::score); }

  void enter(const model::settings& candidate) {
    if (const auto figures = evaluator_->measure(single_tenant(candidate))) {
      ranked_.push_back({.settings = candidate, .score = *figures});
      rank();
    }
  }

  bool try_candidate(const model::settings& candidate) {
    const model::scenario scenario = single_tenant(candidate);
    if (!is_new(candidate) || !evaluator_->admits(scenario)) {
      return false;
    }
    // The time must also suffice to confirm this candidate, in case it wins.
    if (evaluator_->cost_of(scenario) + reserved_for_finalists_ >
        std::min(time_left(), evaluator_->time_left(scenario))) {
      exhaustive_ = false;
      return false;
    }
    enter(candidate);
    return true;
  }

  bool try_a_neighbour() {
    std::vector<model::settings> next;
    for (const entry& each : ranked_) {
      // One that has more QPS but misses the target may be a step away from meeting it.
      const bool overshoots = each.score.level == analysis::attainment::off_target &&
                              !each.settings.paced() &&
                              each.score.qps * contending_share > ranked_.front().score.qps;
      if (contends(each) || overshoots) {
        std::ranges::move(space_->neighbours(each.settings), std::back_inserter(next));
      }
    }
    return std::ranges::any_of(next,
                               [&](const model::settings& each) { return try_candidate(each); });
  }

  /// Index of the lowest p99 among candidates that tie with the leader and have this many trials.
  [[nodiscard]] std::size_t quickest_level(int trials) const {
    std::size_t chosen = 0;
    for (std::size_t index = 1; index < ranked_.size(); ++index) {
      const entry& each = ranked_[index];
      if (contends(each) && each.score.merit >= level_share * ranked_.front().score.merit &&
          each.trials >= trials && each.score.quicker_than(ranked_[chosen].score)) {
        chosen = index;
      }
    }
    return chosen;
  }

  /// A leader that was lucky drops as its trials add up, and the new leader is then measured too.
  bool measure_a_finalist() {
    std::size_t next = quickest_level(1);
    for (std::size_t index = 0; index < std::min(leading_finalists, ranked_.size()); ++index) {
      if (contends(ranked_[index]) && ranked_[index].trials < ranked_[next].trials) {
        next = index;
      }
    }
    entry& finalist = ranked_[next];
    if (finalist.trials >= trials_of_a_finalist ||
        evaluator_->cost_of(single_tenant(finalist.settings)) > time_left()) {
      return false;
    }
    if (const auto figures = evaluator_->measure(single_tenant(finalist.settings))) {
      finalist.score = *figures;
      ++finalist.trials;
    } else {
      ranked_.erase(ranked_.begin() + static_cast<std::ptrdiff_t>(next));
    }
    rank();
    return !ranked_.empty();
  }

  [[nodiscard]] model::settings winner() const {
    return ranked_.empty() ? space_->start()
                           : ranked_[quickest_level(ranked_.front().trials)].settings;
  }

  const search_space* space_;
  launcher::evaluator* evaluator_;
  std::vector<entry> ranked_;
  std::set<std::string> seen_;
  nanoseconds reserved_for_finalists_{};
  bool exhaustive_ = true;
};

}  // namespace

search_result search_best(const search_space& space, launcher::evaluator& evaluator) {
  return hill_climb{space, evaluator}.run();
}

}  // namespace cotenant::launcher
