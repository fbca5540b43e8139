#include <algorithm>

#include "analysis/lists.hpp"
#include "analysis/profiles/behaviour.hpp"

namespace cotenant::analysis {
namespace {

using simulation::step;

// What other arithmetic and the memory draw when they are busy, if tensor cores draw 1.
constexpr double of_other_arithmetic = 0.15;
constexpr double of_memory = 0.65;

/// A program's power in a closed loop on the whole device.
struct counted_power {
  double arithmetic = 0;
  double total = 0;

  explicit counted_power(const std::optional<device_activity>& activity) {
    const device_activity counted = activity.value_or(device_activity{});
    if (const auto tensor = counted.tensor_active) {
      arithmetic =
          std::lerp(*tensor, counted.arithmetic_active.value_or(*tensor), of_other_arithmetic);
      total = arithmetic + (of_memory * counted.dram_active.value_or(0));
    }
  }

  /// Counters say little of the power beyond the limit. Alone, even the heaviest programs are only
  /// a little over it.
  [[nodiscard]] double drawn() const {
    constexpr double beyond_limit = 0.1;
    return std::min(total, std::lerp(simulation::power_limit, total, beyond_limit));
  }
};

double energy_ns_of(const behaviour::timed_recipe& query) {
  return sum_of(query.steps.steps, [](const step& each) {
    return each.recorded.engine == engine::kernel
               ? each.power * static_cast<double>(each.blocks) * each.run_ns / each.waves
               : 0;
  });
}

}  // namespace

double clock_slowdown_at(const std::optional<device_activity>& activity) {
  return simulation::clock_slowdown(counted_power{activity}.drawn());
}

void add_power_use(behaviour& to, const profile& program, const grant& given) {
  const counted_power counted{program.activity};
  if (counted.total <= 0) {
    return;
  }
  const double energy_ns =
      to.busy_ns(program, counted.arithmetic) * to.typical().alone_ns / to.mean_ns;
  const double of_its_sms = std::min(
      energy_ns / std::max(to.typical().steps.filled_ns(given.sms), 1.0), to.blocks.share_of_sms);
  const double drawn_share = counted.drawn() / counted.total;
  for (behaviour::timed_recipe& query : to.recipes) {
    for (step& each : query.steps.steps) {
      each.power = drawn_share *
                   ((of_its_sms * each.share_of_a_block(given.sms)) + (of_memory * each.bandwidth));
    }
  }
  const double time_ns =
      sum_of(to.recipes, &behaviour::timed_recipe::alone_ns) * (1 + (to.pause_ns / to.mean_ns));
  to.blocks.clock_slowdown = simulation::clock_slowdown(sum_of(to.recipes, energy_ns_of) / time_ns);
}

}  // namespace cotenant::analysis
