#include "analysis/verdicts/percentiles.hpp"

#include <algorithm>
#include <cmath>

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/special_functions/beta.hpp>

namespace cotenant::analysis {
namespace {

// Beyond this many queries the bounds are narrower than a histogram's bucket.
constexpr double most_that_matter = 1e8;

/// The latency that this share of the sample exceeds.
double exceeded_by(const latency_sample& sample, double share) {
  const auto answered = static_cast<double>(sample.answered.count());
  const double slower = (share * (answered + sample.failed)) - sample.failed;
  return slower < 0 ? HUGE_VAL
                    : sample.answered.quantile_ms(1 - (slower / answered)).value_or(HUGE_VAL);
}

/// The least share of so many independent queries that exceeds the true percentile.
double least_share(double tail, double queries, double error) {
  const double share = boost::math::ibeta_inv(tail * queries, ((1 - tail) * queries) + 1, error);
  return std::max(share - (1 / queries), 0.0);
}

/// The greatest such share: the count that a binomial variable reaches only with a chance of
/// `error`, over the queries.
double greatest_share(double tail, double queries, double error) {
  namespace policies = boost::math::policies;
  using fractional = policies::policy<policies::discrete_quantile<policies::real>>;
  const boost::math::binomial_distribution<double, fractional> exceeding{queries, tail};
  // However the queries depend on each other, Markov's inequality gives a share of 40 tails a
  // chance of at most 2.5%, which is one side of a 95% interval.
  constexpr double most_tails = 40;
  return std::min({(quantile(complement(exceeding, error)) + 1) / queries, most_tails * tail, 1.0});
}

/// A sample with few clusters has seldom met the slowest stretches, so the bound may lie beyond all
/// of it. This one assumes the exponential tail of a queue.
double extrapolated(const latency_sample& sample, double tail, double independent, double error) {
  constexpr double most_stretch = 8;
  const double middle_share = std::min(50 * tail, 1.0);
  const double middle = exceeded_by(sample, middle_share);
  const double slow = tail * independent;
  // The last factor is from simulations: the normal law is too narrow for a fraction of a cluster.
  const double relative_error = quantile(complement(boost::math::normal{}, error)) /
                                std::log(middle_share / tail) / std::sqrt(slow) *
                                (1 + (0.02 / slow));
  const double stretch = std::min(1 + relative_error, most_stretch);
  return std::isfinite(middle) ? middle + ((exceeded_by(sample, tail) - middle) * stretch) : middle;
}

interval sampling_bounds(const latency_sample& sample, double tail, double error) {
  const double queries =
      std::min(sample.weight * (static_cast<double>(sample.answered.count()) + sample.failed),
               most_that_matter);
  if (queries < 1) {
    return {.low = 0, .high = HUGE_VAL};
  }
  const double independent = std::max(queries / sample.clustering, 1.0);
  const double low = exceeded_by(sample, greatest_share(tail, independent, error));
  if (queries < fewest_to_bound(tail, error)) {
    return {.low = low, .high = HUGE_VAL};
  }
  // A few very slow queries prove nothing against the rest, even if they are all one cluster.
  constexpr double one_cluster = 0.15;
  const double least = std::max(least_share(tail, independent, error),
                                std::min(least_share(tail, queries, error), one_cluster * tail));
  return {
      .low = low,
      .high = std::max(exceeded_by(sample, least), extrapolated(sample, tail, independent, error))};
}

}  // namespace

interval latency_sample::bounds(double tail, double error) const {
  const interval sampled = sampling_bounds(*this, tail, error);
  const double value = exceeded_by(*this, tail);
  if (!predicted || !std::isfinite(value)) {
    return sampled;
  }
  const interval factors = combined_error({sampled.low / value, sampled.high / value}, *predicted);
  return {value * factors.low, value * factors.high};
}

double fewest_to_bound(double tail, double error) {
  return std::ceil(std::log(error) / std::log1p(-tail));
}

double factor_to_decide(const std::function<bool(double factor)>& decides) {
  constexpr int steps = 42;  // to about 2,000 times the evidence
  for (int step = 0; step < steps; ++step) {
    if (const double factor = std::pow(1.2, step); decides(factor)) {
      return factor;
    }
  }
  return HUGE_VAL;
}

}  // namespace cotenant::analysis
