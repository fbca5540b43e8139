#include "tests/simulation/verdict_rates.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/search/highest_rate.hpp"
#include "analysis/statistics/summary.hpp"
#include "launcher/procedures/tuning/time_budget.hpp"

namespace cotenant::testing {
namespace {

point as_winner(point planned, double rate) {
  // The default budget is refused for a slow server.
  const launcher::time_budget budget{from_seconds(std::max(180.0, 5000 / rate)),
                                     ipc::now(),
                                     planned.scenario,
                                     {},
                                     tuning_goal::fewest};
  planned.scenario = budget.for_confirming(planned.scenario);
  planned.planned_s = to_seconds(budget.fresh_running_time());
  return planned;
}

}  // namespace

std::vector<queue_model> reference_queues() {
  using enum service_spread;
  return {{"M/M/1", 0.002},
          {"M/D/1", 0.002, fixed},
          {"M/M/4", 0.008, exponential, 4},
          {"heavy tail", 0.001, heavy_tailed},
          {"M/M/1 server", 0.002, exponential, 1, true},
          {"batching server", 0.2, fixed, 64, true, 0.005}};
}

std::vector<queue_model> slow_queues() {
  using enum service_spread;
  return {{"slow M/D/1 server", 0.05, fixed, 1, true},
          {"server with 64 slots", 0.69, fixed, 64, true},
          {"slow batching server", 0.68, fixed, 64, true, 0.0315}};
}

verdict_rates rates_at(const queue_model& queue, double load, double true_p99_ms, double target_ms,
                       int runs, bool is_winner) {
  const std::string flags =
      fmt::format("--rate {}{}", load * queue.capacity(),
                  target_ms > 0 ? fmt::format(" --slo-p99 {:.4f}ms", target_ms) : "");
  const point planned =
      is_winner ? as_winner(queue.planned(flags), load * queue.capacity()) : queue.planned(flags);
  verdict_rates rates;
  const auto add = [&](double& share, bool holds) { share += holds ? 1.0 / runs : 0; };
  for (int seed = 1; seed <= runs; ++seed) {
    const point measured = queue.measured(planned, seed);
    const analysis::tenant_summary figures = analysis::summarise(measured, {}).tenants.front();
    const analysis::interval range = figures.p99_ci95.value_or(analysis::interval{});
    add(rates.met, figures.target_met == true);
    add(rates.missed, figures.target_met == false);
    add(rates.overloaded, figures.overloaded());
    add(rates.keeps_up, figures.keeps_up == true);
    add(rates.covered, range.low <= true_p99_ms && true_p99_ms <= range.high);
    add(rates.reopened, measured.trials.front().course_of(0).settled_s > 0);
    rates.mean_s += analysis::sum_of(measured.trials, &trial::running_s) / runs;
  }
  return rates;
}

search_rates search_rates_at(const queue_model& queue, double load, double true_p99_ms, int runs) {
  const point planned = queue.planned(fmt::format("--rate max --slo-p99 {:.4f}ms", true_p99_ms));
  search_rates rates;
  std::vector<double> shares;
  for (int seed = 1; seed <= runs; ++seed) {
    double spent_s = 0;
    analysis::function_evaluator windows{[&](const model::scenario& scenario, int draw) {
      trial step = queue.run(scenario, analysis::step_terms(), trial_seed(seed, 0, draw));
      spent_s += step.running_s();
      return step;
    }};
    point measured = planned;
    measured.trials = {analysis::highest_rate(windows, planned.scenario)};
    const auto rate = analysis::summarise(measured, {}).tenants.front().max_rate;
    shares.push_back(rate.value_or(0) / (load * queue.capacity()));
    rates.above_limit += shares.back() > 1 ? 1.0 / runs : 0;
    rates.found += rate ? 1.0 / runs : 0;
    rates.longest_s = std::max(rates.longest_s, spent_s);
  }
  std::ranges::sort(shares);
  rates.median_of_limit = shares[shares.size() / 2];
  return rates;
}

}  // namespace cotenant::testing
