#include <algorithm>
#include <cmath>

#include "analysis/lists.hpp"
#include "analysis/profiles/behaviour.hpp"
#include "analysis/profiles/fitting.hpp"

namespace cotenant::analysis {
namespace {

using simulation::recipe;
using simulation::step;

// The share of the memory's peak bandwidth that a streaming kernel takes, as the antagonist does.
constexpr double streaming_share = 0.85;

/// Spreads a query's memory traffic over its kernels, by their time and the SMs that they fill.
/// `traffic_ns` is the time that it would take at the full bandwidth.
void spread_traffic(recipe& query, int sms, double traffic_ns) {
  const double share = std::min(traffic_ns / std::max(query.filled_ns(sms), 1.0), streaming_share);
  for (step& each : query.steps) {
    each.bandwidth = share * each.share_of_a_block(sms);
  }
}

simulation::block_traits blocks_with(const grant& given, const profile& program) {
  return {.sms = given.sms,
          .share_of_sms = static_cast<double>(given.sms) / program.device().units};
}

/// The sensitivity with which the kernels take `stretch` times as long beside the antagonist. A
/// part of that is the lower clock of the two, which the simulator adds by itself.
double sensitivity_for(const recipe& query, const simulation::block_traits& blocks, double stretch,
                       double clock_slowdown) {
  // The antagonist just fills the memory, and its pauses between two kernels ease the pressure.
  const simulation::memory_load antagonist{.traffic = 0.8, .pressure = simulation::busy_memory};
  const auto kernels_ns = [&](double sensitivity, simulation::memory_load others, double slowdown) {
    return sum_of(query.steps, [&](const step& each) {
      const double traffic = each.bandwidth * each.blocks_at_once(blocks.sms);
      return each.recorded.engine != engine::kernel
                 ? 0
                 : each.run_ns * simulation::memory_slowdown(sensitivity, traffic, others, false) *
                       simulation::clock_factor(slowdown, traffic, blocks.share_of_sms);
    });
  };
  constexpr double least = 0.1;
  constexpr double most = 4;
  return solve(least, most, stretch * kernels_ns(0, {}, 1),
               [&](double each) { return kernels_ns(each, antagonist, clock_slowdown); });
}

/// The factor by which chance slowed the run with this mask. Fewer SMs are never really faster.
double chance_in(const profile& program, const grant& given) {
  const auto own = std::ranges::find(program.runs, given, &profiled_run::given);
  if (own == program.runs.end()) {
    return 1;
  }
  double chance = 1;
  for (const profiled_run& each : program.runs) {
    if (each.given.limit == given.limit && each.given.sms < given.sms) {
      chance = std::max(chance, own->period_ns() / each.period_ns());
    }
  }
  return chance;
}

}  // namespace

/// The run beside the antagonist shows how much the program suffers from a busy memory. Its own
/// traffic shows in the antagonist's slowdown, and in the device's counters.
void add_memory_use(behaviour& to, const profile& program, const grant& given) {
  to.blocks = blocks_with(given, program);
  to.lacks_antagonist = !program.antagonised;
  double traffic_ns = to.mean_ns / 2;
  const auto counted = program.activity ? program.activity->dram_active : std::nullopt;
  if (counted) {
    constexpr double enough_to_suffer = 0.05;
    traffic_ns = to.busy_ns(program, *counted);
    to.blocks.sensitivity = std::min(*counted / enough_to_suffer, 1.0);
  }
  if (const auto& beside = program.antagonised) {
    constexpr double most_stretch = 10;
    const int sms = beside->given.sms;
    const behaviour alone = behaviour_alone(program, beside->given);
    recipe typical = alone.typical().steps;
    const double stretch = kernel_factor_for(
        {typical}, sms,
        alone.typical_ns_at(chance_in(program, beside->given) * beside->period_ns()),
        {1, most_stretch});
    const double own_ns = ((to.worth * beside->period_ns()) - to.pause_ns) / stretch;
    const double felt_ns =
        std::max(beside->antagonist_slowdown - 1, 0.0) / streaming_share * own_ns;
    // What a neighbour feels of the traffic predicts mixes better than the counters do.
    constexpr double weight_of_felt = 0.8;
    traffic_ns = counted ? std::lerp(traffic_ns, felt_ns, weight_of_felt) : felt_ns;
    spread_traffic(typical, sms, traffic_ns);
    to.blocks.sensitivity = sensitivity_for(typical, blocks_with(beside->given, program), stretch,
                                            clock_slowdown_at(beside->activity));
  }
  for (behaviour::timed_recipe& each : to.recipes) {
    spread_traffic(each.steps, given.sms, traffic_ns * each.alone_ns / to.mean_ns);
  }
}

}  // namespace cotenant::analysis
