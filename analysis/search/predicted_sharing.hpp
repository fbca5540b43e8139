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
  /// A winner must be likely to pass fresh trials that count queries for `fresh_time` in all.
  predicted_sharing(forecaster& predictions, search& measured, sharing_question question,
                    nanoseconds fresh_time);

  /// It may have had no trial. Null if no candidate is predicted to meet the targets, or if a few
  /// trials show that the predictions cannot be trusted. The candidates must then be measured.
  std::optional<search_result> winner();

  /// Drops a winner whose fresh trials did not show its targets to be met, and learns from them.
  void reject(const point_summary& fresh);

 private:
  bool try_briefly(const model::scenario& candidate);
  bool has_spare_replica(const model::scenario& candidate);
  [[nodiscard]] std::optional<model::scenario> best_guess() const;

  forecaster* predictions_;
  search* measured_;
  sharing_question question_;
  nanoseconds fresh_time_;
  corrections corrections_;
  std::vector<model::scenario> ruled_out_;
  int trials_ = 0;
};

}  // namespace cotenant::analysis
