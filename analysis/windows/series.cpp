#include "analysis/windows/series.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "analysis/statistics/statistics.hpp"

namespace cotenant::analysis {

double variance_of_sum(std::span<const running_sum> sums) {
  constexpr std::size_t batches = 6;
  if (sums.size() <= batches || sums.back().count <= sums.front().count) {
    return 0;
  }
  const std::size_t steps = sums.size() - 1;
  const std::size_t length = steps / batches;
  const double mean =
      (sums.back().sum - sums.front().sum) / (sums.back().count - sums.front().count);
  double squares = 0;
  for (std::size_t end = length; end <= steps; ++end) {
    const running_sum& begin = sums[end - length];
    squares += std::pow(sums[end].sum - begin.sum - (mean * (sums[end].count - begin.count)), 2);
  }
  const double share = static_cast<double>(length) / static_cast<double>(steps);
  return squares / static_cast<double>(steps - length + 1) / (share * (1 - share));
}

double greatest_slope(std::span<const double> x, std::span<const double> y) {
  constexpr std::size_t fewest_points = 6;
  // Neighbouring points are not independent, so this is twice the usual.
  constexpr double standard_errors = 5;
  const estimate across = estimate_of(x).value_or(estimate{});
  if (x.size() < fewest_points || across.variance <= 0) {
    return HUGE_VAL;
  }
  const double joint =
      std::inner_product(x.begin(), x.end(), y.begin(), 0.0, std::plus{},
                         [&](double one, double other) { return (one - across.mean) * other; }) /
      static_cast<double>(x.size() - 1);
  const double slope = joint / across.variance;
  const double unexplained =
      std::max(estimate_of(y).value_or(estimate{}).variance - (slope * joint), 0.0);
  return slope + (standard_errors *
                  std::sqrt(unexplained / across.variance / static_cast<double>(x.size() - 2)));
}

std::size_t length_of_transient(std::span<const double> values) {
  constexpr std::size_t fewest_steady = 6;
  constexpr double least_change = 0.05;
  constexpr double least_deviations = 5;
  const auto summary = [](std::span<const double> some) {
    return estimate_of(some).value_or(estimate{});
  };

  // White's MSER rule finds the cut that leaves the most certain mean.
  std::size_t best = 0;
  double least_error = HUGE_VAL;
  for (std::size_t cut = 0; cut + fewest_steady <= values.size(); ++cut) {
    const estimate rest = summary(values.subspan(cut));
    // A later cut must be clearly better, or the last few values would often win by chance.
    if (const double error = rest.variance / static_cast<double>(rest.samples);
        error < 0.5 * least_error) {
      best = cut;
      least_error = error;
    }
  }
  if (best == 0) {
    return 0;
  }
  const estimate rest = summary(values.subspan(best));
  const double apart =
      std::max(least_change * rest.mean, least_deviations * std::sqrt(rest.variance));
  const auto is_apart = [&](double value) { return std::abs(value - rest.mean) > apart; };
  while (best > 0 && !is_apart(values[best - 1])) {
    --best;
  }
  // Most of them must differ, so that a stall in a steady run is not taken for its start.
  const auto count = static_cast<std::size_t>(std::ranges::count_if(values.first(best), is_apart));
  return 3 * count >= 2 * best ? best : 0;
}

}  // namespace cotenant::analysis
