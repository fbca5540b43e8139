#include "analysis/search/latency_curve.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/lists.hpp"

namespace cotenant::analysis {

void latency_curve::cap(double capacity) {
  capacity_ = std::min(capacity, capacity_.value_or(capacity));
}

bool latency_curve::has_bent() const {
  constexpr double fewest_queries = 50;
  return capacity_ || std::ranges::any_of(samples_, [](const sample& each) {
           return each.strain > (each.queries < fewest_queries ? 1.4 : 1);
         });
}

latency_curve::line latency_curve::fit_with(double capacity, double strain) const {
  struct weighted_point {
    double crowding;
    double strain;
    double weight;
  };
  std::vector<weighted_point> points;
  for (const sample& each : samples_) {
    // Queries near full load say less, and the model need only hold near the strain that is sought.
    if (const double spare = 1 - (each.rate / capacity); spare > 0.02) {
      points.push_back({(1 - spare) / spare, each.strain,
                        each.queries * spare * spare / std::pow(each.strain, 2) /
                            std::pow(std::max(each.strain / strain, strain / each.strain), 3)});
    }
  }
  const double total = sum_of(points, &weighted_point::weight);
  if (total <= 0) {
    return {.capacity = capacity};
  }
  const auto mean_of = [&](auto value) {
    return sum_of(points, [&](const weighted_point& each) { return each.weight * value(each); }) /
           total;
  };
  const double x = mean_of([](const weighted_point& each) { return each.crowding; });
  const double y = mean_of([](const weighted_point& each) { return each.strain; });
  const double spread =
      mean_of([&](const weighted_point& each) { return std::pow(each.crowding - x, 2); });
  const double joint =
      mean_of([&](const weighted_point& each) { return (each.crowding - x) * (each.strain - y); });
  // Samples at one rate give no slope. That of a single queue, whose floor equals it, fills in.
  const double doubt = std::pow(0.05 * x, 2);
  const double slope = std::clamp((joint + (doubt * y / (1 + x))) / (spread + doubt), 0.0, y / x);
  const double floor = y - (slope * x);
  return {capacity, floor, slope, mean_of([&](const weighted_point& each) {
            return std::pow(floor + (slope * each.crowding) - each.strain, 2);
          })};
}

latency_curve::line latency_curve::fit_near(double strain) const {
  if (capacity_ || samples_.empty()) {
    return fit_with(capacity_.value_or(0), strain);
  }
  const double highest = std::ranges::max(samples_, {}, &sample::rate).rate;
  return std::ranges::min({fit_with(1.15 * highest, strain), fit_with(1.4 * highest, strain),
                           fit_with(2 * highest, strain), fit_with(4 * highest, strain)},
                          {}, &line::squared_error);
}

/// An interval narrows with the root of the queries, and widens as the spare capacity shrinks. This
/// is the factor of that law, from the largest sample that has an interval.
double latency_curve::uncertainty(const line& fitted) const {
  constexpr double that_of_a_queue = 9;
  double factor = that_of_a_queue;
  double most_evidence = 0;
  for (const sample& each : samples_) {
    const double evidence = std::sqrt(each.queries) * (1 - (each.rate / fitted.capacity));
    if (evidence > most_evidence && each.strain > 0 && std::isfinite(each.strain_bound)) {
      most_evidence = evidence;
      factor = std::log(each.strain_bound / each.strain) * evidence;
    }
  }
  return factor;
}

double latency_curve::provable_rate(double most, double seconds) const {
  constexpr double usual_strain = 0.8;
  constexpr double most_strain = 0.95;
  constexpr int steps = 100;
  const line fitted = fit_near(usual_strain);
  const double factor = uncertainty(fitted);
  double nearest = most;
  double least_bound = HUGE_VAL;
  for (int step = steps; step >= steps / 5 && fitted.floor + fitted.slope > 0; --step) {
    const double rate = std::min(most, 0.95 * fitted.capacity) * step / steps;
    const double evidence = std::sqrt(rate * seconds) * (1 - (rate / fitted.capacity));
    const double bound =
        fitted.strain_at(rate) * std::max(std::exp(factor / evidence), 1 / most_strain);
    if (bound <= 1) {
      return rate;
    }
    if (bound < least_bound) {
      least_bound = bound;
      nearest = rate;
    }
  }
  return nearest;
}

}  // namespace cotenant::analysis
