#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <set>
#include <vector>

#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// A point's successful trials, and which of them are independent of each other.
struct keyed_trials {
  std::vector<const trial*> trials;
  std::vector<std::uint64_t> keys;
  bool keys_are_arrivals = false;

  explicit keyed_trials(const point_summary& summary) : trials(summary.trials) {
    keys_are_arrivals =
        std::ranges::any_of(summary.source->scenario.tenants, &tenant_settings::has_random_arrivals,
                            &tenant::settings) &&
        std::ranges::all_of(trials,
                            [](const trial* each) { return each->seed && !each->compared_run; });
    for (const trial* each : trials) {
      keys.push_back(keys_are_arrivals ? each->seed.value_or(0)
                                       : each->compared_run.value_or(keys.size()));
    }
  }

  [[nodiscard]] std::size_t independent() const {
    return std::set(keys.begin(), keys.end()).size();
  }
  [[nodiscard]] double seconds() const {
    return std::accumulate(trials.begin(), trials.end(), 0.0,
                           [](double sum, const trial* each) { return sum + each->window_s; });
  }
};

/// Adds to a tenant's figures what is judged from them: overload, stalls, its target and its
/// highest rate. `first` is the index of its first worker.
void judge(group_summary& group, const point& measured, const keyed_trials& keyed,
           std::size_t first, const model::settings& settings);

}  // namespace cotenant::analysis
