#pragma once

#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "analysis/lists.hpp"
#include "model/results/trial.hpp"
#include "model/scenario/scenario.hpp"

namespace cotenant::analysis {

/// A point's successful trials, and which of them are independent of each other.
struct keyed_trials {
  std::vector<const trial*> trials;
  std::vector<std::uint64_t> keys;
  bool keys_are_arrivals = false;
  /// How many of the trials did not repeat another's random arrivals.
  std::size_t different_arrivals = 0;
  bool weighs_by_time = false;

  keyed_trials(const model::scenario& scenario, std::vector<const trial*> successful)
      : trials(std::move(successful)) {
    const bool is_seeded = std::ranges::any_of(
        scenario.tenants, &tenant_settings::has_random_arrivals, &tenant::settings);
    keys_are_arrivals = is_seeded && std::ranges::none_of(trials, [](const trial* each) {
                          return each->compared_run.has_value();
                        });
    weighs_by_time = keys_are_arrivals && scenario.common.duration.grows;
    std::set<std::uint64_t> seeds;
    for (const trial* each : trials) {
      keys.push_back(keys_are_arrivals ? each->seed.value_or(0)
                                       : each->compared_run.value_or(keys.size()));
      seeds.insert(each->seed.value_or(0));
    }
    different_arrivals = is_seeded ? seeds.size() : trials.size();
  }

  /// How much a trial counts in a throughput. With random arrivals a short window is mostly luck.
  [[nodiscard]] double weight_of(const trial& each) const {
    return weighs_by_time ? each.window_s : 1;
  }

  [[nodiscard]] std::size_t independent() const {
    return std::set(keys.begin(), keys.end()).size();
  }

  /// The time for which one worker took part, over all the windows.
  [[nodiscard]] double seconds_of(std::size_t worker) const {
    return sum_of(trials,
                  [&](const trial* each) { return each->seconds_of(each->workers[worker]); });
  }
};

}  // namespace cotenant::analysis
