#include "launcher/procedures/tuning/search.hpp"

#include <algorithm>
#include <set>

#include "launcher/endings.hpp"

namespace cotenant {
namespace {

// One short trial can be off by several percent, so whatever comes this near may be the best.
constexpr double contending_share = 0.9;

constexpr std::size_t leading_finalists = 3;
constexpr int trials_of_a_finalist = 3;

// More in flight always finds a little more QPS, for twice the latency. So of those that a
// comparison would call the same, the lowest p99 wins.
constexpr double level_share = 1 - default_margin;

class climb {
 public:
  climb(const search_space& space, proving_ground& ground) : space_(&space), ground_(&ground) {}

  search_result run() {
    is_new(space_->start());
    enter(space_->start());
    if (ranked_.empty()) {
      throw trial_failure("the starting point cannot be measured, so there is nothing to tune");
    }
    kept_for_the_final_ = time_left() / 5;
    for (const settings& opening : space_->openings()) {
      try_out(opening);
    }
    // A leader that sinks in the final leaves a new one, whose neighbours may be untried.
    while (take_a_step() || measure_a_finalist()) {
    }
    return {.winner = winner(), .exhaustive = exhaustive_};
  }

 private:
  struct entry {
    settings values;
    standing figures;
    int trials = 1;
  };

  bool is_new(const settings& candidate) {
    return seen_.insert(identity_of(single_tenant(candidate))).second;
  }

  [[nodiscard]] nanoseconds time_left() const { return ground_->time_left(ranked_.front().values); }

  [[nodiscard]] bool contends(const entry& other) const {
    const standing& best = ranked_.front().figures;
    return other.figures.level == best.level &&
           other.figures.merit >= contending_share * best.merit;
  }

  void rank() { std::ranges::stable_sort(ranked_, &standing::beats, &entry::figures); }

  void enter(const settings& candidate) {
    if (const auto figures = ground_->measure(candidate)) {
      ranked_.push_back({.values = candidate, .figures = *figures});
      rank();
    }
  }

  bool try_out(const settings& candidate) {
    if (!is_new(candidate) || !ground_->admits(candidate)) {
      return false;
    }
    // Should it win, it has to be confirmed in place of the leader.
    if (ground_->cost_of(candidate) + kept_for_the_final_ >
        std::min(time_left(), ground_->time_left(candidate))) {
      exhaustive_ = false;
      return false;
    }
    enter(candidate);
    return true;
  }

  bool take_a_step() {
    std::vector<settings> next;
    for (const entry& each : ranked_) {
      // One that has more QPS but misses the target may be a step away from meeting it.
      const bool overshoots = each.figures.level == attainment::off_target &&
                              !each.values.paced() &&
                              each.figures.qps * contending_share > ranked_.front().figures.qps;
      if (contends(each) || overshoots) {
        std::ranges::move(space_->neighbours(each.values), std::back_inserter(next));
      }
    }
    return std::ranges::any_of(next, [&](const settings& each) { return try_out(each); });
  }

  /// Of those that are level with the leader and have had this many trials, the quickest.
  [[nodiscard]] std::size_t quickest_level(int trials) const {
    std::size_t chosen = 0;
    for (std::size_t index = 1; index < ranked_.size(); ++index) {
      const entry& each = ranked_[index];
      if (contends(each) && each.figures.merit >= level_share * ranked_.front().figures.merit &&
          each.trials >= trials && each.figures.quicker_than(ranked_[chosen].figures)) {
        chosen = index;
      }
    }
    return chosen;
  }

  /// A lucky leader sinks as its trials add up, and whichever rises in its place is measured too.
  bool measure_a_finalist() {
    std::size_t next = quickest_level(1);
    for (std::size_t index = 0; index < std::min(leading_finalists, ranked_.size()); ++index) {
      if (contends(ranked_[index]) && ranked_[index].trials < ranked_[next].trials) {
        next = index;
      }
    }
    entry& finalist = ranked_[next];
    if (finalist.trials >= trials_of_a_finalist ||
        ground_->cost_of(finalist.values) > time_left()) {
      return false;
    }
    if (const auto figures = ground_->measure(finalist.values)) {
      finalist.figures = *figures;
      ++finalist.trials;
    } else {
      ranked_.erase(ranked_.begin() + static_cast<std::ptrdiff_t>(next));
    }
    rank();
    return !ranked_.empty();
  }

  [[nodiscard]] settings winner() const {
    return ranked_.empty() ? space_->start()
                           : ranked_[quickest_level(ranked_.front().trials)].values;
  }

  const search_space* space_;
  proving_ground* ground_;
  std::vector<entry> ranked_;
  std::set<std::string> seen_;
  nanoseconds kept_for_the_final_{};
  bool exhaustive_ = true;
};

}  // namespace

search_result search_best(const search_space& space, proving_ground& ground) {
  return climb{space, ground}.run();
}

}  // namespace cotenant
