#include <algorithm>
#include <cmath>

#include "analysis/lists.hpp"
#include "analysis/prediction/behaviour.hpp"
#include "analysis/prediction/fitting.hpp"

namespace cotenant::analysis {
namespace {

using simulation::recipe;
using simulation::step;

// The share of the memory's peak bandwidth that a streaming kernel takes, as the antagonist does.
constexpr double streaming_share = 0.85;

double kernel_time_ns(const recipe& query, int sms) {
  return sum_of(query.steps, [&](const step& each) {
    const double filled = std::min(static_cast<double>(each.blocks) / sms, 1.0);
    return each.recorded.engine == engine::kernel ? each.run_ns * filled : 0;
  });
}

/// Spreads a query's memory traffic over its kernels, by their time and the SMs that they fill.
/// `traffic_ns` is the time that it would take at the full bandwidth.
void spread_traffic(recipe& query, int sms, double traffic_ns) {
  const double share =
      std::min(traffic_ns / std::max(kernel_time_ns(query, sms), 1.0), streaming_share);
  for (step& each : query.steps) {
    const auto blocks = static_cast<double>(each.blocks);
    each.bandwidth = share * std::min(blocks / sms, 1.0) / each.blocks_at_once(sms);
  }
}

/// What makes the recipes as fast on the fewest SMs as the program was measured to be there.
double least_block_time(const behaviour& alone, const profile& program, int sms) {
  // Part of the gain comes from a higher clock and fuller waves, which a neighbour does not bring.
  constexpr double other_gains = 1.2;
  const profiled_run& run = *std::ranges::min_element(program.runs, {}, &profiled_run::given);
  const int fewest = run.given.sms;
  if (fewest > sms * 3 / 4) {
    return 1;
  }
  const double least =
      solve(static_cast<double>(fewest) / sms, 1, alone.typical_ns_at(run.period_ns()),
            [&](double share) {
              return time_alone_ns(alone.typical().steps,
                                   {.sms = fewest, .memory = {.least_time = share, .sms = sms}});
            });
  return std::min(least * other_gains, 1.0);
}

}  // namespace

/// The run beside the antagonist shows how much the program suffers from a busy memory, and the
/// antagonist's slowdown how much traffic the program makes.
void add_memory_use(behaviour& to, const profile& program, const grant& given) {
  constexpr double most_stretch = 10;
  // A program that waits for its host hides what its kernels suffer.
  constexpr double least_sensitivity = 0.5;
  to.memory = {.least_time = least_block_time(to, program, given.sms), .sms = given.sms};
  double traffic_ns = to.mean_ns / 2;
  if (const auto& beside = program.antagonised) {
    const behaviour alone = behaviour_alone(program, beside->given);
    const double stretch =
        kernel_factor_for({alone.typical().steps}, beside->given.sms,
                          alone.typical_ns_at(beside->period_ns()), {1, most_stretch});
    const double beside_ns = (to.worth * beside->period_ns()) - to.pause_ns;
    to.memory.sensitivity = std::max((stretch - 1) / streaming_share, least_sensitivity);
    traffic_ns =
        std::max(beside->antagonist_slowdown - 1, 0.0) / streaming_share * beside_ns / stretch;
  }
  for (behaviour::timed_recipe& each : to.recipes) {
    spread_traffic(each.steps, given.sms, traffic_ns * each.alone_ns / to.mean_ns);
  }
}

}  // namespace cotenant::analysis
