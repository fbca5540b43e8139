#include "analysis/simulation/block_time.hpp"

#include <algorithm>

#include "analysis/simulation/power.hpp"

namespace cotenant::analysis::simulation {
namespace {

/// The factor on the time of a kernel's blocks, which is under 1 if it has only some of its SMs.
double time_share_of(const step& plan, const client& owner) {
  double free = 0;
  for (const zone* const each : owner.zones) {
    free += each->room;
  }
  const double blocks = (owner.held + std::min(free, owner.room)) * plan.blocks_per_sm;
  const double wanted = plan.blocks_at_once(owner.blocks.sms);
  // A part of the gain that a profile shows on fewer SMs needs the other SMs to be idle.
  constexpr double gain_beside_others = 0.85;
  return blocks >= wanted
             ? 1
             : 1 - (gain_beside_others * (1 - std::max(blocks / wanted, plan.least_time)));
}

/// The factor on the time of blocks that share their SMs with more busy blocks than they do alone.
double crowding_of(const wave& placed) {
  const step& plan = *placed.kernel->plan;
  const zone& place = *placed.place;
  if (plan.crowding == 0 && place.busy_sms <= rounding) {
    return 1;
  }
  const int sms = placed.owner->blocks.sms;
  const double packing = static_cast<double>(placed.blocks) / placed.sms /
                         std::max(plan.blocks_at_once(sms) / sms, 1.0);
  // A profile shows crowding only at its worst, on a quarter of the SMs.
  constexpr double usually = 0.5;
  const double by_own = 1 + (usually * plan.crowding * std::max(packing - 1, 0.0));
  return by_own * (1 + std::min(place.busy_sms / (place.room + place.thin_room), 1.0));
}

/// Blocks that need whole SMs start a little later in the room that a neighbour leaves.
double squeeze_ns(const wave& placed) {
  constexpr double squeezed_ns = 1000;
  const bool is_squeezed = placed.place->is_shared && placed.kernel->plan->blocks_per_sm == 1 &&
                           placed.blocks < std::min<std::int64_t>(placed.owner->blocks.sms,
                                                                  placed.kernel->unplaced_blocks);
  return is_squeezed ? squeezed_ns : 0;
}

}  // namespace

void time_wave(wave& placed, const surroundings& around) {
  const operation& kernel = *placed.kernel;
  const step& plan = *kernel.plan;
  const block_traits& traits = placed.owner->blocks;
  const double time_share = time_share_of(plan, *placed.owner);
  const double by_sms = time_share * crowding_of(placed);
  const double run_ns = plan.run_ns / plan.waves * kernel.pace * by_sms;

  const double traffic_alone = plan.bandwidth * plan.blocks_at_once(traits.sms);
  const double by_memory = memory_slowdown(
      traits.sensitivity, traffic_alone,
      around.memory->load_during(kernel.worker, around.now_ns, run_ns), placed.place->is_shared);
  const double by_clock = clock_factor(around.clock_slowdown / traits.clock_slowdown, traffic_alone,
                                       traits.share_of_sms);

  const double as_busy_as = static_cast<double>(placed.blocks) / by_sms;
  const double traffic = as_busy_as * plan.bandwidth;
  placed.load = {traffic, traffic * std::sqrt(time_share / plan.least_time)};
  placed.power = as_busy_as * plan.power / by_memory;
  placed.block_ns = run_ns * by_memory * by_clock;
  placed.delay_ns = squeeze_ns(placed);
}

}  // namespace cotenant::analysis::simulation
