#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "model/results/results.hpp"
#include "model/support/immovable.hpp"

namespace cotenant::analysis {

// A winner's fresh trials take draw 0, and so have other arrivals than the search.
constexpr int search_draw = 1;

/// Turns a scenario into figures. Searches know nothing else of where those come from: the
/// launcher's evaluator measures, and a test's knows the answer.
class evaluator : public immovable {
 public:
  [[nodiscard]] virtual bool admits(const model::scenario& /*candidate*/) { return true; }

  /// One more trial, on the arrivals of a draw (see trial_seed). A failure is in the trial.
  virtual trial run(const model::scenario& candidate, int draw) = 0;

  /// What the observer sees of each tenant of the candidate that ran last. Empty if it cannot.
  virtual std::vector<tenant_observation> observe(const model::scenario& /*candidate*/) {
    return {};
  }

  /// What a trial is expected to take.
  [[nodiscard]] virtual nanoseconds cost_of(const model::scenario& /*candidate*/) const {
    return {};
  }
  /// The time that a search may still spend, after setting aside fresh trials of this winner.
  [[nodiscard]] virtual nanoseconds time_left(const model::scenario& /*winner*/) const {
    return nanoseconds::max();
  }
};

/// An evaluator that is one function, and has no limit in time.
class function_evaluator final : public evaluator {
 public:
  explicit function_evaluator(std::function<trial(const model::scenario&, int draw)> run)
      : run_(std::move(run)) {}

  trial run(const model::scenario& candidate, int draw) override { return run_(candidate, draw); }

 private:
  std::function<trial(const model::scenario&, int draw)> run_;
};

}  // namespace cotenant::analysis
