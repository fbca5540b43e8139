#pragma once

#include <optional>
#include <vector>

#include "analysis/search/corrections.hpp"
#include "analysis/search/strategies.hpp"

namespace cotenant::analysis {

/// `best_sharing` among predictions, which short trials correct:
///
///     search the predictions --> do the corrections hold for their winner? --> return it
///               ^                                  | no
///               +------------- correct <----- one short trial
class predicted_sharing {
 public:
  predicted_sharing(forecaster& predictions, search& measured, const sharing_question& question)
      : predictions_(&predictions),
        measured_(&measured),
        question_(&question),
        corrections_(predictions) {}

  /// It may have had no trial, and only the first has its fresh time planned. Null if no candidate
  /// is predicted to meet the targets, or if a few trials have not made the predictions hold. The
  /// candidates must then be measured.
  std::optional<search_result> winner();

  /// Drops a winner whose fresh trials did not show its targets to be met, and learns from them.
  void reject(const model::point& fresh);

 private:
  struct guess {
    search::entry best;
    nanoseconds fresh_time;
  };
  struct exclusion {
    model::scenario candidate;
    /// An undecided winner may have another turn, if that is longer.
    nanoseconds longest_fresh_time = nanoseconds::max();
  };

  bool try_briefly(const model::scenario& candidate);
  [[nodiscard]] std::optional<guess> best_guess() const;
  [[nodiscard]] std::optional<guess> guess_for(nanoseconds fresh_time) const;

  forecaster* predictions_;
  search* measured_;
  const sharing_question* question_;
  corrections corrections_;
  std::vector<exclusion> ruled_out_;
  int trials_ = 0;
  bool has_rejected_ = false;
};

}  // namespace cotenant::analysis
