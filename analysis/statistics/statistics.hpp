#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "model/support/names.hpp"

// Every sample here is one trial. The queries of a trial are not independent, so they are no
// samples.
namespace cotenant::analysis {

struct interval {
  double low = 0;
  double high = 0;

  [[nodiscard]] double half_width() const { return (high - low) / 2; }

  void widen_to(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
};

/// A mean, and what is known of its spread.
struct estimate {
  double mean = 0;
  double variance = 0;  ///< Variance of one sample.
  std::size_t samples = 0;
  std::optional<interval> range;  ///< For a prediction: the factors on the mean that bound it.

  /// Student's 95% interval; one sample has none. A prediction's is its range.
  [[nodiscard]] std::optional<interval> ci95() const;

  /// In another unit.
  [[nodiscard]] estimate scaled(double factor) const {
    return {.mean = mean * factor,
            .variance = variance * factor * factor,
            .samples = samples,
            .range = range};
  }

  /// Whether the interval reaches further than this share of the mean.
  [[nodiscard]] bool wider_than(double share) const {
    const auto range = ci95();
    return range && range->half_width() > share * mean;
  }
};

/// A figure whose interval is wider than this is too rough to conclude anything from by itself.
constexpr double rough_interval = 0.25;

/// The number of standard errors that Student's t exceeds, either way, with this probability.
double t_factor(double degrees_of_freedom, double two_sided_error);

/// The factors that two independent errors come to, each given as factors on either side of 1.
interval combined_error(interval one, interval other);

/// Null for no samples.
std::optional<estimate> estimate_of(std::span<const double> samples);

/// The interval of candidate / baseline, by Welch's method on its logarithm. With several
/// `comparisons` it widens (Bonferroni) so that all of them hold together 95% of the time.
std::optional<interval> ratio_interval(const estimate& baseline, const estimate& candidate,
                                       std::size_t comparisons);

/// The factor by which noise alone may set `own` apart from the median of the others, in any of
/// `comparisons`. The variances are pooled, since each estimate has few samples. Each needs two or
/// more, and a mean above 0.
double noise_between_alike(const estimate& own, std::span<const estimate> others,
                           std::size_t comparisons);

enum class verdict : std::uint8_t { faster, slower, same, inconclusive };
constexpr auto names_of(verdict) { return names("faster", "slower", "same", "inconclusive"); }

/// `same` if the ratio's interval lies within the margin of 1, even if it excludes 1.
verdict verdict_of(const std::optional<interval>& ratio, double margin, bool higher_is_faster);

/// The repeats of each arm at which these means and spreads would give a verdict, if any up to
/// 10,000 would.
std::optional<int> repeats_to_decide(estimate baseline, estimate candidate, double margin,
                                     std::size_t comparisons);

/// The fewest repeats, up to `most`, at which the 95% interval would be within `share` of the mean.
int repeats_for_precision(estimate pilot, double share, int most);

/// Jain's index: 1 when all get the same, 1/n when one gets everything.
std::optional<double> fairness_of(std::span<const double> shares);

}  // namespace cotenant::analysis
