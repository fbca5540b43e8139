#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/search/evaluator.hpp"
#include "launcher/planning/study.hpp"

namespace cotenant::launcher {

/// Whether a search may change a tenant's setting: the user did not give it, and it is not the
/// number of a group's ranks.
bool may_change(const choice_list& given, const model::tenant& tenant, const std::string& setting);

/// What a search over scenarios has learnt. Asking about a candidate again costs nothing, so the
/// search can be run again after its winner has been rejected.
class candidate_book {
 public:
  /// `given` are the user's settings, which no candidate changes. A winner's fresh trials will last
  /// `fresh_time` in all.
  candidate_book(launcher::evaluator& evaluator, choice_list given, nanoseconds fresh_time)
      : evaluator_(&evaluator), given_(std::move(given)), fresh_time_(fresh_time) {}

  /// The scenario with changes to some of its tenants. Null if the user has fixed one of them
  /// otherwise, or if the result cannot run.
  [[nodiscard]] std::optional<model::scenario> changed(const std::optional<model::scenario>& from,
                                                       const std::vector<std::size_t>& tenants,
                                                       const setting_changes& changes) const;

  [[nodiscard]] bool is_free(const model::tenant& tenant, const std::string& setting) const {
    return may_change(given_, tenant, setting);
  }

  /// Measures it unless that has been done, and several times if it is near its target. It meets
  /// that only with enough room for fresh trials to show so. Null if there is no candidate, if it
  /// fails, or if the time is up.
  std::optional<analysis::score> score_of(const std::optional<model::scenario>& candidate,
                                          bool observed = false);

  /// From now on the candidate counts as missing its target, since fresh trials with this score did
  /// not show it to be met.
  void reject(const model::scenario& candidate, analysis::score fresh);

  struct entry {
    model::scenario scenario;
    analysis::score score;
  };

  /// Of the candidates with so many tenants. One with more changes from the start has to be clearly
  /// better. Null if none was measured.
  [[nodiscard]] const entry* best(std::size_t tenants, tuning_goal goal) const;

  /// The most that any candidate has left to these tenants, whether or not it met the targets.
  [[nodiscard]] double most_left_to(const std::vector<std::size_t>& tenants) const;

  void note_skipped(const skipped_step& step);
  [[nodiscard]] const std::vector<skipped_step>& skipped() const { return skipped_; }
  void forget_skipped() { skipped_.clear(); }
  [[nodiscard]] bool ran_out_of_time() const { return ran_out_of_time_; }

 private:
  [[nodiscard]] bool has_time_for(const model::scenario& candidate) const;

  launcher::evaluator* evaluator_;
  choice_list given_;
  nanoseconds fresh_time_;
  std::vector<entry> entries_;
  std::map<std::string, std::optional<std::size_t>> places_;  ///< Null for one that failed.
  std::vector<skipped_step> skipped_;
  bool ran_out_of_time_ = false;
};

}  // namespace cotenant::launcher
