#include "analysis/windows/terms.hpp"

#include <algorithm>

#include "workloads/catalog.hpp"

namespace cotenant::analysis {

using namespace std::chrono_literals;

nanoseconds usual_window(const model::scenario& scenario) {
  nanoseconds longest = 1s;
  for (const tenant& each : scenario.tenants) {
    longest = std::max(longest, workloads::traits_of(each.settings).duration.value_or(longest));
  }
  return longest;
}

nanoseconds budget_of(const model::scenario& scenario, int repeats) {
  const nanoseconds usual = usual_window(scenario);
  return scenario.common.budget.value_or(
      std::max<nanoseconds>({1min, 24 * usual, 4 * repeats * scenario.common.running_time()}));
}

std::optional<window_terms> terms_for(const point& planned) {
  // Each search has a budget of its own.
  if (planned.scenario.tenant_seeking_rate()) {
    return window_terms{};
  }
  const scenario_settings& common = planned.scenario.common;
  double spent_s = 0;
  window_terms terms;
  for (const trial& each : planned.trials) {
    if (!each.error) {
      terms.earlier.push_back(each);
      spent_s += each.running_s();
      for (const course_record& course : each.courses) {
        terms.warmup_s = std::max(terms.warmup_s, 1.1 * course.settled_s);
      }
    }
  }
  terms.trials_left = std::max(planned.repeats - static_cast<int>(terms.earlier.size()), 1);
  if (!common.duration.grows) {
    return terms;
  }
  const double left_s = to_seconds(budget_of(planned.scenario, planned.repeats)) - spent_s;
  terms.allowed_s = left_s;
  if (planned.planned_s) {
    terms.planned_s = *planned.planned_s - spent_s;
  }
  if (terms.earlier.empty()) {
    // The first trial watches for all, with the time that the others save.
    constexpr double most_windows = 3;
    terms.watch_s = std::min(to_seconds(usual_window(planned.scenario)) *
                                 std::min(0.6 + (0.4 * planned.repeats), most_windows),
                             left_s / 2);
    return terms;
  }
  const trial& last = terms.earlier.back();
  double window_s = to_seconds(common.duration);
  for (const worker_result& worker : last.workers) {
    window_s = std::max(window_s, fewest_waves * worker.latency.quantile_ms(0).value_or(0) / 1e3);
  }
  const double least_s = last.warmup_s + window_s + last.draining_s;
  return left_s >= least_s ? std::optional{terms} : std::nullopt;
}

}  // namespace cotenant::analysis
