#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "analysis/statistics/statistics.hpp"

namespace cotenant::analysis {

/// One figure of each of a point's trials. Trials with the same key are not independent, because
/// they had the same arrivals or belong to one of several runs, so they make one sample together.
class sample_set {
 public:
  sample_set() = default;
  /// With `keys_are_arrivals`, equal keys in two sets mean the same arrivals.
  explicit sample_set(bool keys_are_arrivals) : keys_are_arrivals_(keys_are_arrivals) {}

  /// A sample counts in the mean by its weight.
  void add(std::uint64_t key, std::optional<double> value, double weight = 1);

  /// Makes it a prediction, whose error is these factors and not the spread of its samples.
  void set_range(interval factors) { range_ = factors; }

  /// Null for no samples.
  [[nodiscard]] std::optional<analysis::estimate> estimate() const;
  [[nodiscard]] std::optional<double> mean() const;
  /// Whether every sample of one set had the arrivals of a sample of the other.
  [[nodiscard]] bool pairs_with(const sample_set& other) const;

  /// The estimates of this set and of the candidate, from which their ratio's interval follows. If
  /// the sets pair, the candidate's variance is that of the pairs, and this set's is 0.
  [[nodiscard]] std::optional<std::pair<analysis::estimate, analysis::estimate>> against(
      const sample_set& candidate) const;

 private:
  struct total {
    double sum = 0;
    int count = 0;
    double weight = 0;
  };

  [[nodiscard]] std::vector<double> values() const;

  bool keys_are_arrivals_ = false;
  std::optional<interval> range_;
  std::map<std::uint64_t, total> totals_;
};

/// The 95% interval of a figure that was pooled over the trials, from the relative spread of their
/// own figures.
std::optional<interval> interval_around(std::optional<double> pooled, const sample_set& trials);

/// The same for the ratio of two pooled figures.
std::optional<interval> interval_around(std::optional<double> pooled, const sample_set& baseline,
                                        const sample_set& candidate);

}  // namespace cotenant::analysis
