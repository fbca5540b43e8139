#pragma once

#include <cmath>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "analysis/runs/choosing/rating.hpp"
#include "analysis/search/evaluator.hpp"
#include "model/settings/setting_spec.hpp"

namespace cotenant::analysis {

struct search_rules {
  tuning_goal goal = tuning_goal::automatic;
  /// Whether the user has left a tenant's setting to the search.
  std::function<bool(const model::tenant&, const std::string& setting)> is_free;
  /// What the changes of a candidate are counted from, if not the first one that is tried.
  std::optional<model::scenario> start;
  nanoseconds fresh_time{};  ///< How long a winner's fresh trials will last in all.
  /// For predictions: a factor on the strain of a candidate's tenant. That alone then decides
  /// whether its targets count as met, and the predicted range does not.
  std::function<double(const model::scenario&, const std::string& tenant)> strain_factor;
};

struct search_result {
  model::scenario winner;
  bool exhaustive = true;  ///< Nothing was left untried for lack of time.
  std::vector<skipped_step> skipped;
};

/// The engine of every search for settings. It runs candidates through an evaluator, rates and
/// ranks them, and keeps the time. A strategy only says what to try next:
///
///     hill_climb, fewest_replicas, best_sharing --> search --> evaluator
///
/// It remembers every candidate, so a strategy can be run again after its winner has been rejected.
class search {
 public:
  search(analysis::evaluator& evaluator, search_rules rules)
      : evaluator_(&evaluator), rules_(std::move(rules)) {}

  struct entry {
    model::point tried;
    analysis::rating rating;
    bool failed = false;
    bool is_weighed = false;  ///< It has had the trials that `rating_of` gives, or fresh ones.

    [[nodiscard]] const model::scenario& scenario() const { return tried.scenario; }
  };

  [[nodiscard]] const search_rules& rules() const { return rules_; }

  /// The scenario with changes to some of its tenants. Null if the user has fixed one of them
  /// otherwise, or if the result cannot run.
  [[nodiscard]] std::optional<model::scenario> changed(const std::optional<model::scenario>& from,
                                                       const std::vector<std::size_t>& tenants,
                                                       const setting_changes& changes) const;

  /// Gives a new candidate its first trial, if the time suffices for that, `reserve` more, and
  /// confirming a winner. Null if it ran none. The first candidate always runs.
  const entry* try_new(const model::scenario& candidate, nanoseconds reserve = {});

  /// The same, but the candidate must beat its target by a margin.
  const entry* try_once(const model::scenario& candidate);

  /// Gives a candidate one more trial. False if the time does not suffice.
  bool try_again(const entry& known);

  /// A candidate's rating. A new one is measured first, several times if it is near its target, and
  /// must beat that by a margin. Null if there is no candidate, if it fails, or if the time is up.
  std::optional<analysis::rating> rating_of(const std::optional<model::scenario>& candidate,
                                            bool observed = false);

  /// Rates a candidate, and counts it as missing its target whatever the result.
  void rule_out(const model::scenario& candidate);

  /// Marks a candidate as missing its target, because its fresh trials did not show it to be met.
  void reject(const model::scenario& candidate, analysis::rating fresh);

  /// The candidates that have all of the first one's tenants and did not fail, best first.
  [[nodiscard]] std::vector<const entry*> ranked() const;

  /// The best candidate. One with more changes from the start must be clearly better to win. At
  /// least one candidate must have succeeded.
  [[nodiscard]] const entry& best() const;

  [[nodiscard]] nanoseconds time_left() const;
  [[nodiscard]] bool ran_out_of_time() const { return ran_out_of_time_; }

  void note_skipped(const skipped_step& step);

  /// Ends a strategy's run, and hands over the steps that it skipped.
  search_result finish(const model::scenario& winner);

 private:
  entry& entry_for(const model::scenario& candidate);
  void rate_anew(entry& known) const;
  void require_room(rating& rated) const;

  analysis::evaluator* evaluator_;
  search_rules rules_;
  std::deque<entry> entries_;
  std::map<std::string, entry*> by_identity_;
  std::set<std::string> refused_;
  std::vector<skipped_step> skipped_;
  bool has_run_any_ = false;
  bool ran_out_of_time_ = false;
  double rejected_strain_ = HUGE_VAL;  ///< The least that a rejected winner had in the search.
};

}  // namespace cotenant::analysis
