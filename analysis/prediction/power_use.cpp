#include <algorithm>

#include "analysis/prediction/behaviour.hpp"

namespace cotenant::analysis {

void add_power_use(behaviour& to, const profile& program, const grant& given) {
  // What other arithmetic and the memory draw when they are busy, if tensor cores draw 1.
  constexpr double of_other_arithmetic = 0.25;
  constexpr double of_memory = 0.6;
  const device_activity counted = program.activity.value_or(device_activity{});
  if (!counted.tensor_active) {
    return;
  }
  const double tensor = *counted.tensor_active;
  const double arithmetic =
      tensor + (of_other_arithmetic * (counted.arithmetic_active.value_or(tensor) - tensor));
  const double energy_ns =
      arithmetic * to.worth * program.runs.front().period_ns() * to.typical().alone_ns / to.mean_ns;
  const double of_its_sms =
      std::min(energy_ns / std::max(to.typical().steps.filled_ns(given.sms), 1.0),
               static_cast<double>(given.sms) / program.device().units);
  for (behaviour::timed_recipe& query : to.recipes) {
    for (simulation::step& each : query.steps.steps) {
      each.power = (of_its_sms * each.share_of_a_block(given.sms)) + (of_memory * each.bandwidth);
    }
  }
}

}  // namespace cotenant::analysis
