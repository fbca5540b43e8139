#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/search/evaluator.hpp"
#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// An evaluator that simulates, and so can choose its window and its arrivals.
class forecaster : public evaluator {
 public:
  /// So many long windows that little of their mean is luck.
  virtual std::vector<trial> run_at_length(const model::scenario& candidate) = 0;
  /// The window and the arrivals of a measured trial.
  virtual trial run_like(const model::scenario& candidate, const trial& measured) = 0;
};

/// Corrects the short simulations of a search in two ways. A candidate borrows what it lacks from
/// another.
///
///   - A long simulation shows the short one's luck, and how much fresh trials will scatter.
///   - A measured trial is compared with a simulation of the same arrivals. Both have the same
///     bursts, so even a short one shows the error. Each way of sharing has an error of its own.
class corrections {
 public:
  explicit corrections(forecaster& predictions) : predictions_(&predictions) {}

  /// False if the candidate has had its long simulation already.
  bool simulate_at_length(const model::scenario& candidate);

  /// The point must have figures. Returns whether it would meet its needs in the long run.
  bool learn_from(const point_summary& measured);

  /// Whether its own trial has corrected it, or the last of its way of sharing was no surprise.
  [[nodiscard]] bool hold_for(const model::scenario& candidate) const;

  /// A factor on a tenant's predicted strain. If the product is below 1, fresh windows of this
  /// length in all are likely to show its targets met.
  [[nodiscard]] double factor_for(const model::scenario& candidate, const std::string& tenant,
                                  nanoseconds fresh_time) const;

 private:
  struct long_run {
    double strain = 0;
    double luck = 1;                ///< The short simulation's strain over that.
    double spread_of_a_second = 0;  ///< See target_verdict::spread.
    /// A tail with a gap has a spread that does not grow with the root, and ends at the slowest
    /// query.
    double greatest_spread = 0;
  };
  struct lesson {
    model::scenario candidate;
    std::map<std::string, double> errors;  ///< By tenant: the measured strain over the predicted.
    bool was_surprise = false;
    bool is_beyond_correction = false;  ///< Not even this candidate is now predicted well.
  };

  [[nodiscard]] const lesson* last_like(const model::scenario& candidate) const;
  [[nodiscard]] double error_for(const model::scenario& candidate, const std::string& tenant) const;
  [[nodiscard]] long_run long_run_for(const model::scenario& candidate,
                                      const std::string& tenant) const;

  forecaster* predictions_;
  std::vector<lesson> lessons_;
  /// By the candidate's identity, and then by tenant.
  std::map<std::string, std::map<std::string, long_run>> long_runs_;
  std::map<std::string, long_run> last_long_run_;
};

}  // namespace cotenant::analysis
