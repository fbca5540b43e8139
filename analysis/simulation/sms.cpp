#include "analysis/simulation/sms.hpp"

#include <algorithm>
#include <numbers>

namespace cotenant::analysis::simulation {
namespace {

/// A block needs all of its room on one SM, so a thin wave keeps large blocks off its SMs:
///
///     SMs   [xx..] [xx..] [xx..] [....]      room for ten blocks of a quarter, or one whole
double free_blocks(const zone& place, int per_sm) {
  if (place.thin_sms <= rounding) {
    return place.room * per_sm;
  }
  const double open_sms = place.room + place.thin_room;
  const double touched = std::min(place.thin_sms, std::max(open_sms, rounding));
  const auto on_each = static_cast<int>(((1 - (place.thin_room / touched)) * per_sm) + rounding);
  return ((open_sms - touched) * per_sm) + (touched * on_each);
}

/// A cluster needs all of its room within one group of SMs. Where neighbours have left a few SMs
/// free in each group, up to one block less than a cluster is of no use in each:
///
///     groups   [xxxxx...] [xxx.....] [xxxxxx..]      ten free SMs hold one cluster of four
std::int64_t blocks_that_fit(const operation& kernel, const client& owner, const zone& place) {
  const int per_sm = kernel.plan->blocks_per_sm;
  const int cluster = kernel.plan->recorded.cluster;
  double free = free_blocks(place, per_sm);
  if (cluster > 1) {
    constexpr double sms_of_a_group = 16.5;
    // Blocks on half of the SMs are in every group.
    const double broken = std::clamp(2 * (place.scattered - owner.scattered), 0.0, place.sms);
    free -= broken / sms_of_a_group * (cluster - 1) * place.luck;
  }
  const auto blocks = static_cast<std::int64_t>(std::min(free, owner.room * per_sm) + rounding);
  if (blocks >= kernel.unplaced_blocks) {
    return kernel.unplaced_blocks;
  }
  // A worker with too few SMs for a cluster is taken to launch smaller ones.
  const bool holds_a_cluster = std::min(place.sms, owner.room + owner.held) * per_sm >= cluster;
  return cluster > 1 && holds_a_cluster ? blocks - (blocks % cluster) : blocks;
}

}  // namespace

/// Blocks that find room at once spread over the SMs. Those that have waited fill each hole as it
/// opens, and so end up packed.
wave next_wave(operation& kernel, client& owner, zone& place, double hole) {
  const std::int64_t blocks = blocks_that_fit(kernel, owner, place);
  if (blocks <= 0) {
    return {};
  }
  const auto count = static_cast<double>(blocks);
  const double room = count / kernel.plan->blocks_per_sm;
  const double widest = std::min(
      {count, place.room + place.thin_room, owner.room, hole > 0 ? room / hole : HUGE_VAL});
  const bool is_last = blocks == kernel.unplaced_blocks;
  return {&kernel, &owner, &place, blocks, room, is_last ? std::max(widest, room) : room};
}

wave wave::part(std::int64_t count) const {
  const double share = static_cast<double>(count) / static_cast<double>(blocks);
  wave made = *this;
  made.blocks = count;
  for (double* const amount : {&made.room, &made.sms, &made.scattered, &made.load.traffic,
                               &made.load.pressure, &made.power}) {
    *amount *= share;
  }
  return made;
}

void wave::add(const wave& more) {
  blocks += more.blocks;
  room += more.room;
  sms += more.sms;
  load.add(more.load, 1);
  power += more.power;
}

double wave::hole() const {
  return block_ns < long_block_ns ? 1.0 / kernel->plan->blocks_per_sm : room / sms;
}

void wave::occupy(int sign) const {
  kernel->running_blocks += sign * blocks;
  place->room -= sign * room;
  place->scattered += sign * scattered;
  if (sms > room) {
    place->thin_room += sign * room;
    place->thin_sms += sign * sms;
    place->busy_sms += sign * sms * kernel->plan->crowding;
  }
  owner->room -= sign * room;
  owner->held += sign * room;
  owner->scattered += sign * scattered;
}

/// Short blocks soon leave a group to a waiting cluster. Those with a low priority fill in around
/// the clusters, and those of a share stay together.
void wave::scatter() {
  constexpr double short_ns = 50'000;
  constexpr double long_ns = 1e6;
  if (block_ns <= short_ns || owner->low_priority || owner->most) {
    return;
  }
  scattered = room * std::min(block_ns / long_ns, 1.0);
  // Steps of the golden ratio cover all luck evenly.
  place->luck = std::fmod(place->luck + std::numbers::phi, 1.0);
}

}  // namespace cotenant::analysis::simulation
