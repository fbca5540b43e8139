#pragma once

#include <numeric>

#include "model/results/trial.hpp"
#include "model/scenario/scenario.hpp"

namespace cotenant::analysis {

/// A point's successful trials, and which of them are independent of each other.
struct keyed_trials {
  std::vector<const trial*> trials;
  std::vector<std::uint64_t> keys;
  bool keys_are_arrivals = false;

  keyed_trials(const model::scenario& scenario, std::vector<const trial*> successful)
      : trials(std::move(successful)) {
    keys_are_arrivals = std::ranges::any_of(scenario.tenants, &tenant_settings::has_random_arrivals,
                                            &tenant::settings) &&
                        std::ranges::all_of(trials, [](const trial* each) {
                          return each->seed && !each->compared_run;
                        });
    for (const trial* each : trials) {
      keys.push_back(keys_are_arrivals ? each->seed.value_or(0)
                                       : each->compared_run.value_or(keys.size()));
    }
  }

  [[nodiscard]] std::size_t independent() const {
    return std::set(keys.begin(), keys.end()).size();
  }

  /// The time for which one worker took part, over all the windows.
  [[nodiscard]] double seconds_of(std::size_t worker) const {
    return std::accumulate(trials.begin(), trials.end(), 0.0, [&](double sum, const trial* each) {
      return sum + each->seconds_of(each->workers[worker]);
    });
  }
};

}  // namespace cotenant::analysis
