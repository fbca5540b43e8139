#include "analysis/profiles/fitting.hpp"

#include <cmath>

#include "analysis/lists.hpp"
#include "analysis/simulation/machine.hpp"

namespace cotenant::analysis {

using simulation::recipe;
using simulation::step;

double time_alone_ns(const recipe& query, const solo_run& run) {
  const int at_once = run.at_once;
  const int rounds = at_once > 1 ? 4 : 1;
  simulation::machine alone{{.sms = run.sms, .slice_ns = 1e12},
                            1e6,
                            {{.sms = {.blocks = {.sms = run.sms}}, .lanes = at_once}}};
  double total_ns = 0;
  std::vector<int> started(static_cast<std::size_t>(at_once));
  std::function<void(std::size_t)> go_on = [&](std::size_t lane) {
    if (started[lane]++ < rounds) {
      alone.lane(0, lane).run(query, {run.pace}, [&, lane] { go_on(lane); });
    } else {
      total_ns += alone.events().now_ns();
    }
  };
  for (std::size_t lane = 0; lane < started.size(); ++lane) {
    go_on(lane);
  }
  while (alone.events().step()) {
  }
  return total_ns / at_once / rounds;
}

double solve(double low, double high, double target, const std::function<double(double)>& rising) {
  const bracket found = bisect(
      {.passing = low, .failing = high}, [&](double value) { return rising(value) <= target; },
      {.is_narrow = [](bracket range) { return range.failing < 1.002 * range.passing; }});
  return std::sqrt(found.passing * found.failing);
}

double mean_time_ns(const std::vector<recipe>& recipes, int sms) {
  return sum_of(recipes, [&](const recipe& each) { return time_alone_ns(each, {sms}); }) /
         static_cast<double>(recipes.size());
}

std::vector<recipe> scaled(std::vector<recipe> recipes, double host, double kernels) {
  for (recipe& each : recipes) {
    each.closing_host_ns *= host;
    for (step& one : each.steps) {
      one.host_ns *= host;
      one.run_ns *= one.recorded.engine == engine::kernel ? kernels : 1;
    }
  }
  return recipes;
}

double kernel_factor_for(const std::vector<recipe>& recipes, int sms, double target_ns,
                         bracket range) {
  return solve(range.passing, range.failing, target_ns,
               [&](double factor) { return mean_time_ns(scaled(recipes, 1, factor), sms); });
}

}  // namespace cotenant::analysis
