#include "analysis/statistics/samples.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "analysis/lists.hpp"

namespace cotenant::analysis {

void sample_set::add(std::uint64_t key, std::optional<double> value, double weight) {
  if (value) {
    totals_[key].weight = weight;
    totals_[key].sum += *value;
    ++totals_[key].count;
  }
}

std::vector<double> sample_set::values() const {
  const auto weight_of = [](const auto& each) { return each.second.weight; };
  const auto value_of = [](const auto& each) { return each.second.sum / each.second.count; };
  if (std::ranges::all_of(totals_, [&](const auto& each) { return weight_of(each) == 1; })) {
    return mapped(totals_, value_of);
  }
  // These have the weighted mean, and the spread that its error follows from.
  const double weights = sum_of(totals_, weight_of);
  const double mean =
      sum_of(totals_, [&](const auto& each) { return weight_of(each) * value_of(each); }) / weights;
  return mapped(totals_, [&](const auto& each) {
    return mean + ((value_of(each) - mean) * weight_of(each) * static_cast<double>(totals_.size()) /
                   weights);
  });
}

std::optional<analysis::estimate> sample_set::estimate() const {
  auto own = estimate_of(values());
  if (own) {
    own->range = range_;
  }
  return own;
}

std::optional<double> sample_set::mean() const {
  const auto own = estimate();
  return own ? std::optional{own->mean} : std::nullopt;
}

bool sample_set::pairs_with(const sample_set& other) const {
  return keys_are_arrivals_ && other.keys_are_arrivals_ &&
         std::ranges::equal(totals_ | std::views::keys, other.totals_ | std::views::keys);
}

std::optional<std::pair<estimate, estimate>> sample_set::against(
    const sample_set& candidate) const {
  auto own = estimate();
  auto theirs = candidate.estimate();
  if (!own || !theirs) {
    return std::nullopt;
  }
  if (pairs_with(candidate) && own->mean > 0) {
    std::vector<double> differences = candidate.values();
    for (std::size_t index = 0; const double value : values()) {
      differences[index++] -= value * theirs->mean / own->mean;
    }
    own->variance = 0;
    theirs->variance = estimate_of(differences).value_or(analysis::estimate{}).variance;
  }
  return std::pair{*own, *theirs};
}

std::optional<interval> interval_around(std::optional<double> pooled, const sample_set& trials) {
  const auto own = trials.estimate();
  const auto range = own ? own->ci95() : std::nullopt;
  if (!pooled || !own || !range || own->mean <= 0) {
    return std::nullopt;
  }
  if (own->range) {
    return analysis::estimate{.mean = *pooled, .range = own->range}.ci95();
  }
  const double factor = std::exp(range->half_width() / own->mean);
  return interval{.low = *pooled / factor, .high = *pooled * factor};
}

std::optional<interval> interval_around(std::optional<double> pooled, const sample_set& baseline,
                                        const sample_set& candidate) {
  const auto arms = baseline.against(candidate);
  const auto range = arms ? ratio_interval(arms->first, arms->second, 1) : std::nullopt;
  if (!pooled || !range) {
    return std::nullopt;
  }
  const double factor = std::sqrt(range->high / range->low);
  return interval{.low = *pooled / factor, .high = *pooled * factor};
}

}  // namespace cotenant::analysis
