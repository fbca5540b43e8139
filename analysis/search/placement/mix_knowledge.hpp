#pragma once

#include "analysis/search/placement/sizing.hpp"

namespace cotenant::analysis {

/// What the search knows of mixes: verdicts on those that were predicted, and a guess at any other.
/// A prediction takes a good part of a second, and a guess a microsecond. A guess only chooses what
/// is predicted.
///
///     a service's slowdown = 1 + sum over its neighbours of  harm(programs) x root of their load
///
/// Each prediction corrects the harm that its programs do to each other.
class mix_knowledge {
 public:
  /// `hopeless` is as for find_way.
  mix_knowledge(plan_judge& judge, const fleet_sizes& sizes, double hopeless);

  /// Predicts those that have no verdict yet.
  void settle(std::vector<mix> mixes);
  /// For a settled mix. Null if it fails.
  [[nodiscard]] const std::optional<gpu_plan>& way_of(const mix& held) const {
    return ways_.at(held);
  }

  /// The greatest ratio of a guessed slowdown to what its service can bear. It is at most 1 within
  /// a mix that has passed, and infinite if a part that includes `last` has failed.
  [[nodiscard]] double risk_of(const mix& held, service_share last) const;
  /// What predicting the mix is expected to cost.
  [[nodiscard]] double effort_of(const mix& held) const;

 private:
  using program_pair = std::pair<std::size_t, std::size_t>;

  [[nodiscard]] program_pair programs_of(std::size_t kind, service_share victim,
                                         service_share neighbour) const;
  [[nodiscard]] double harm(std::size_t kind, service_share victim, service_share neighbour) const;
  [[nodiscard]] double harm_in(const mix& held, service_share victim) const;
  [[nodiscard]] share_size size_of(service_share part, std::size_t kind) const;
  void learn_from(const mix& held);

  plan_judge* judge_;
  const fleet_sizes* sizes_;
  double hopeless_;
  std::map<mix, std::optional<gpu_plan>> ways_;
  std::vector<std::vector<const mix*>> passed_;  ///< By a service in them.
  std::vector<std::vector<const mix*>> failed_;
  double usual_harm_ = 2;
  std::map<program_pair, double> harm_factors_;
};

}  // namespace cotenant::analysis
