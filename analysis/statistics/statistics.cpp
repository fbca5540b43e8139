#include "analysis/statistics/statistics.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include <boost/math/distributions/students_t.hpp>

namespace cotenant::analysis {
namespace {

constexpr double error_rate = 0.05;

double squared(double value) { return value * value; }

/// The variance of the logarithm of the mean, to first order.
double relative_variance(const estimate& value) {
  return value.variance / static_cast<double>(value.samples) / squared(value.mean);
}

}  // namespace

double t_factor(double degrees_of_freedom, double two_sided_error) {
  return quantile(complement(boost::math::students_t{degrees_of_freedom}, two_sided_error / 2));
}

std::optional<interval> estimate::ci95() const {
  if (range) {
    return interval{.low = mean * range->low, .high = mean * range->high};
  }
  if (samples < 2) {
    return std::nullopt;
  }
  const auto count = static_cast<double>(samples);
  const double half = t_factor(count - 1, error_rate) * std::sqrt(variance / count);
  return interval{.low = mean - half, .high = mean + half};
}

interval combined_error(interval one, interval other) {
  return {.low = std::exp(-std::hypot(std::log(one.low), std::log(other.low))),
          .high = std::exp(std::hypot(std::log(one.high), std::log(other.high)))};
}

std::optional<estimate> estimate_of(std::span<const double> samples) {
  if (samples.empty()) {
    return std::nullopt;
  }
  const auto count = static_cast<double>(samples.size());
  estimate result{.mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count,
                  .samples = samples.size()};
  if (samples.size() > 1) {
    for (const double sample : samples) {
      result.variance += squared(sample - result.mean) / (count - 1);
    }
  }
  return result;
}

std::optional<interval> ratio_interval(const estimate& baseline, const estimate& candidate,
                                       std::size_t comparisons) {
  if ((baseline.range || candidate.range) && baseline.mean > 0) {
    const interval below = baseline.range.value_or(interval{1, 1});
    const interval both =
        combined_error({1 / below.high, 1 / below.low}, candidate.range.value_or(interval{1, 1}));
    return std::isfinite(both.high) && both.low > 0
               ? estimate{.mean = candidate.mean / baseline.mean, .range = both}.ci95()
               : std::nullopt;
  }
  if (baseline.samples < 2 || candidate.samples < 2 || baseline.mean <= 0 || candidate.mean <= 0) {
    return std::nullopt;
  }
  const double ratio = candidate.mean / baseline.mean;
  const double total = relative_variance(baseline) + relative_variance(candidate);
  if (!std::isfinite(total)) {
    return std::nullopt;
  }
  if (total == 0) {
    return interval{.low = ratio, .high = ratio};
  }
  const auto weight = [&](const estimate& arm) {
    return squared(relative_variance(arm) / total) / static_cast<double>(arm.samples - 1);
  };
  const double degrees = 1 / (weight(baseline) + weight(candidate));
  const double factor =
      std::exp(t_factor(degrees, error_rate / static_cast<double>(comparisons)) * std::sqrt(total));
  if (!std::isfinite(factor)) {
    return std::nullopt;
  }
  return interval{.low = ratio / factor, .high = ratio * factor};
}

double noise_between_alike(const estimate& own, std::span<const estimate> others,
                           std::size_t comparisons) {
  auto degrees = static_cast<double>(own.samples - 1);
  double squares = degrees * own.variance / squared(own.mean);
  double others_samples = 0;
  for (const estimate& each : others) {
    degrees += static_cast<double>(each.samples - 1);
    squares += static_cast<double>(each.samples - 1) * each.variance / squared(each.mean);
    others_samples += static_cast<double>(each.samples);
  }
  // A median varies up to π/2 times as much as a mean does.
  const double weight =
      (1 / static_cast<double>(own.samples)) + (std::numbers::pi / 2 / others_samples);
  return std::exp(t_factor(degrees, error_rate / static_cast<double>(comparisons)) *
                  std::sqrt(squares / degrees * weight));
}

verdict verdict_of(const std::optional<interval>& ratio, double margin, bool higher_is_faster) {
  if (!ratio) {
    return verdict::inconclusive;
  }
  if (ratio->low >= 1 - margin && ratio->high <= 1 + margin) {
    return verdict::same;
  }
  if (ratio->low <= 1 && ratio->high >= 1) {
    return verdict::inconclusive;
  }
  return (ratio->low > 1) == higher_is_faster ? verdict::faster : verdict::slower;
}

std::optional<int> repeats_to_decide(estimate baseline, estimate candidate, double margin,
                                     std::size_t comparisons) {
  constexpr std::size_t most = 10'000;
  std::size_t repeats = std::min(baseline.samples, candidate.samples);
  if (repeats < 2 || baseline.range || candidate.range) {
    return std::nullopt;
  }
  for (++repeats; repeats <= most; repeats += 1 + (repeats / 20)) {
    baseline.samples = candidate.samples = repeats;
    if (verdict_of(ratio_interval(baseline, candidate, comparisons), margin, true) !=
        verdict::inconclusive) {
      return static_cast<int>(repeats);
    }
  }
  return std::nullopt;
}

int repeats_for_precision(estimate pilot, double share, int most) {
  for (int repeats = 2; repeats < most; ++repeats) {
    pilot.samples = static_cast<std::size_t>(repeats);
    if (const auto range = pilot.ci95(); range && range->half_width() <= share * pilot.mean) {
      return repeats;
    }
  }
  return most;
}

std::optional<double> fairness_of(std::span<const double> shares) {
  const double squares = std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0);
  if (squares == 0) {
    return std::nullopt;
  }
  return squared(std::accumulate(shares.begin(), shares.end(), 0.0)) /
         (static_cast<double>(shares.size()) * squares);
}

}  // namespace cotenant::analysis
