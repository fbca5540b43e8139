#include "analysis/search/highest_predicted_rate.hpp"

#include <cmath>
#include <map>

#include "analysis/prediction/predictor.hpp"
#include "analysis/search/bisection.hpp"
#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {
namespace {

/// A short trace is played often enough for a percentile.
double passes_for(const tenant_settings& settings) {
  const auto arrivals = static_cast<double>(settings.inputs.trace.value_or(trace_facts{}).arrivals);
  return std::ceil(least_queries_of(settings) / std::max(arrivals, 1.0));
}

}  // namespace

trial highest_predicted_rate(evaluator& predictions, const model::scenario& scenario) {
  const std::size_t seeker = scenario.tenant_seeking_rate().value_or(0);
  const machine_info anywhere;
  std::map<double, point> tried;
  const auto figures_at = [&](double rate) {
    const auto [place, is_new] = tried.try_emplace(rate, point{.scenario = scenario, .repeats = 1});
    point& own = place->second;
    if (is_new) {
      tenant_settings& settings = own.scenario.tenants[seeker].settings;
      settings.rate = {.rule = rate_rule::fixed, .qps = rate};
      if (settings.inputs.trace) {
        own.scenario.common.duration =
            time_to_replay(*settings.inputs.trace, rate, passes_for(settings));
      }
      own.trials = {predictions.run(own.scenario, 0)};
    }
    return summarise(own, anywhere).tenants[seeker];
  };
  // Holdups give the capacity, even of a tenant that has time to spare.
  constexpr double first_rate = 10;
  const double capacity = std::max(figures_at(first_rate).least_capacity.value_or(first_rate),
                                   100 * load_rate::least_qps);
  const auto highest_with = [&](double least, auto holds) {
    const bracket found =
        bisect({.passing = std::log(least), .failing = std::log(capacity * 64)},
               [&](double logarithm) { return holds(figures_at(std::exp(logarithm))); },
               {.is_narrow = [](bracket range) { return range.failing - range.passing < 0.02; }});
    return bracket{std::exp(found.passing), std::exp(found.failing)};
  };
  const double rate = highest_with(capacity / 100, [](const tenant_summary& each) {
                        return each.target_met == true;
                      }).passing;
  const bool is_met = figures_at(rate).target_met == true;
  const double limit = highest_with(rate, [](const tenant_summary& each) {
                         return each.target_met != false;
                       }).failing;
  trial found = tried.at(rate).trials.front();
  found.rate_search = {.rate = rate, .limit = limit, .confirmed = is_met};
  return found;
}

}  // namespace cotenant::analysis
