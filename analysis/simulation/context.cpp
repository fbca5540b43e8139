#include "analysis/simulation/context.hpp"

#include <algorithm>

#include "analysis/simulation/power.hpp"

namespace cotenant::analysis::simulation {
namespace {

constexpr double rounding = 1e-6;  // of room, which is added and taken in fractions

}  // namespace

context::context(event_queue& events, time_slicer& slicer, const card& constants,
                 const std::map<std::size_t, sm_user>& workers)
    : events_(&events), slicer_(&slicer), clock_(events, 0), clients_(workers.rbegin()->first + 1) {
  std::map<std::vector<std::size_t>, int> sms_by_users;
  for (int sm = 0; sm < constants.sms; ++sm) {
    std::vector<std::size_t> users;
    for (const auto& [worker, rights] : workers) {
      if (rights.mask.empty() || rights.mask.contains(sm)) {
        users.push_back(worker);
      }
    }
    ++sms_by_users[users];
  }
  for (const auto& [users, sms] : sms_by_users) {
    for (const std::size_t worker : users) {
      clients_[worker].zones.push_back(zones_.size());
    }
    zones_.push_back({.room = static_cast<double>(sms), .is_shared = users.size() > 1});
  }
  for (const auto& [worker, rights] : workers) {
    clients_[worker].room = rights.most.value_or(2 * constants.sms);
    clients_[worker].low_priority = rights.low_priority;
    clients_[worker].memory = rights.memory;
  }
}

void context::submit(operation& kernel) {
  if (kernels_++ == 0) {
    slicer_->request(clock_);
  }
  // Once processes have taken turns, the GPU starts each kernel sooner after the one before.
  constexpr double sooner_ns = 240;
  const double gap_ns = slicer_->has_switched()
                            ? std::max(kernel.gap_ns - sooner_ns, kernel.gap_ns / 4)
                            : kernel.gap_ns;
  clock_.after(gap_ns + hindrance_ns(kernel), [this, &kernel] { enqueue(kernel); });
  clients_[kernel.worker].launched_ns = clock_.now_ns();
}

/// What the other clients add to the gap before a kernel.
double context::hindrance_ns(const operation& kernel) const {
  // All clients' kernels pass through one front end, where each recent one is in the way.
  constexpr double recent_ns = 6000;
  constexpr double in_the_way_ns = 480;
  // A kernel that passes others waits for their blocks to drain, which a busy memory draws out.
  constexpr double draining_ns = 4000;
  double delay_ns = 0;
  for (const client& each : clients_) {
    if (&each != &clients_[kernel.worker] && clock_.now_ns() - each.launched_ns < recent_ns) {
      delay_ns += in_the_way_ns;
    }
  }
  if (!is_low(&kernel) && !waiting_.empty() && is_low(waiting_.back())) {
    const double others = memory_.load_of_others(kernel.worker).traffic;
    delay_ns += draining_ns * others * others;
  }
  return delay_ns;
}

bool context::is_low(const operation* kernel) const {
  return clients_[kernel->worker].low_priority;
}

void context::enqueue(operation& kernel) {
  if (kernel.plan->blocks == 0) {
    kernel.started_ns = events_->now_ns();
    clock_.after(kernel.plan->run_ns * kernel.pace, [this, &kernel] { finish(kernel); });
    return;
  }
  kernel.unplaced_blocks = kernel.plan->blocks;
  const auto first_low = std::ranges::find_if(waiting_, std::bind_front(&context::is_low, this));
  waiting_.insert(is_low(&kernel) ? waiting_.end() : first_low, &kernel);
  place_blocks(0);
}

/// `hole` is the part of an SM that each SM of a wave has just given up, or 0.
void context::place_blocks(double hole) {
  for (zone& each : zones_) {
    each.is_claimed = false;
  }
  for (operation* const kernel : waiting_) {
    const client& owner = clients_[kernel->worker];
    for (const std::size_t index : owner.zones) {
      zone& place = zones_[index];
      const double room = place.is_claimed ? 0 : std::min(place.room, owner.room);
      const bool has_share_left = place.room < owner.room;
      const auto blocks =
          std::min(kernel->unplaced_blocks,
                   static_cast<std::int64_t>((room * kernel->plan->blocks_per_sm) + rounding));
      if (blocks > 0) {
        start(wave_of(*kernel, place, blocks, hole));
      }
      place.is_claimed |= kernel->unplaced_blocks > 0 && has_share_left;
    }
  }
  std::erase_if(waiting_, [](const operation* each) { return each->unplaced_blocks == 0; });
}

void context::occupy(const wave& placed, int sign) {
  client& owner = clients_[placed.kernel->worker];
  placed.kernel->running_blocks += sign * placed.blocks;
  placed.place->room -= sign * placed.room;
  if (placed.sms > placed.room) {
    placed.place->thin_room += sign * placed.room;
    placed.place->busy_sms += sign * placed.sms * placed.kernel->plan->crowding;
  }
  owner.room -= sign * placed.room;
  owner.held += sign * placed.room;
  owner.power += sign * placed.power;
  power_ += sign * placed.power;
  memory_.add(placed.kernel->worker, placed.load, sign);
}

/// The factor on the time of a kernel's blocks, which is under 1 if it has only some of its SMs.
double context::time_share_of(const operation& kernel) const {
  const client& owner = clients_[kernel.worker];
  double free = 0;
  for (const std::size_t index : owner.zones) {
    free += zones_[index].room;
  }
  const double blocks = (owner.held + std::min(free, owner.room)) * kernel.plan->blocks_per_sm;
  const double wanted = kernel.plan->blocks_at_once(owner.memory.sms);
  return blocks >= wanted ? 1 : std::max(blocks / wanted, kernel.plan->least_time);
}

/// Blocks that find room at once spread over the SMs. Those that have waited fill each hole as it
/// opens, and so end up packed.
context::wave context::wave_of(operation& kernel, zone& place, std::int64_t blocks,
                               double hole) const {
  const auto count = static_cast<double>(blocks);
  const double room = count / kernel.plan->blocks_per_sm;
  const double widest = std::min({count, place.room + place.thin_room, clients_[kernel.worker].room,
                                  hole > 0 ? room / hole : HUGE_VAL});
  const bool is_last = blocks == kernel.unplaced_blocks;
  return {&kernel, &place, blocks, room, is_last ? std::max(widest, room) : room};
}

context::wave context::wave::part(std::int64_t count) const {
  const double share = static_cast<double>(count) / static_cast<double>(blocks);
  return {kernel,       place,       count,
          room * share, sms * share, {load.traffic * share, load.pressure * share},
          power * share};
}

/// The factor on the time of blocks that share their SMs with more busy blocks than they do alone.
double context::crowding_of(const wave& placed) const {
  const step& plan = *placed.kernel->plan;
  const zone& place = *placed.place;
  if (plan.crowding == 0 && place.busy_sms <= rounding) {
    return 1;
  }
  const int sms = clients_[placed.kernel->worker].memory.sms;
  const double packing = static_cast<double>(placed.blocks) / placed.sms /
                         std::max(plan.blocks_at_once(sms) / sms, 1.0);
  const double by_own = 1 + (plan.crowding * std::max(packing - 1, 0.0));
  return by_own * (1 + std::min(place.busy_sms / (place.room + place.thin_room), 1.0));
}

/// Sets the wave's load and power, and returns how long it runs.
double context::time_wave(wave& placed) const {
  const operation& kernel = *placed.kernel;
  const step& plan = *kernel.plan;
  const client& owner = clients_[kernel.worker];
  const double at_once = plan.blocks_at_once(owner.memory.sms);
  const double time_share = time_share_of(kernel);
  const double own_factor = time_share * crowding_of(placed);
  const double as_busy_as = static_cast<double>(placed.blocks) / own_factor;
  const double traffic = as_busy_as * plan.bandwidth;
  placed.load = {traffic, traffic * std::sqrt(time_share / plan.least_time)};
  placed.power = as_busy_as * plan.power;

  const double by_memory =
      memory_slowdown(owner.memory.sensitivity, plan.bandwidth * at_once,
                      memory_.load_of_others(kernel.worker), placed.place->is_shared);
  const double by_power = power_slowdown(plan.power * at_once, power_ - owner.power + placed.power);
  // Blocks that need whole SMs start a little later in the room that a neighbour leaves.
  constexpr double squeezed_ns = 1000;
  const bool is_squeezed =
      placed.place->is_shared && plan.blocks_per_sm == 1 &&
      placed.blocks < std::min<std::int64_t>(owner.memory.sms, kernel.unplaced_blocks);
  return (plan.run_ns / plan.waves * kernel.pace * own_factor * std::max(by_memory, by_power)) +
         (is_squeezed ? squeezed_ns : 0);
}

void context::start(wave placed) {
  operation& kernel = *placed.kernel;
  const double time_ns = time_wave(placed);
  if (kernel.unplaced_blocks == kernel.plan->blocks) {
    kernel.started_ns = events_->now_ns();
  }
  kernel.unplaced_blocks -= placed.blocks;

  // Some of a long kernel's last blocks end early, which gives the neighbours' kernels an opening.
  constexpr double long_ns = 20'000;
  constexpr double early_share = 0.2;
  constexpr double head_start = 0.22;
  const auto early = static_cast<std::int64_t>(early_share * static_cast<double>(placed.blocks));
  if (kernel.unplaced_blocks == 0 && placed.place->is_shared && time_ns > long_ns && early > 0) {
    run(placed.part(early), time_ns - std::min(head_start * time_ns, long_ns));
    placed = placed.part(placed.blocks - early);
  }
  run(placed, time_ns);
}

void context::run(const wave& placed, double time_ns) {
  if (ended_waves_.empty()) {
    ended_waves_.push_back(waves_.size());
    waves_.emplace_back();
  }
  const std::size_t number = ended_waves_.back();
  ended_waves_.pop_back();
  waves_[number] = placed;
  occupy(placed, 1);
  clock_.after(time_ns, [this, number] { end(number); });
}

void context::end(std::size_t number) {
  const wave ended = waves_[number];
  ended_waves_.push_back(number);
  occupy(ended, -1);
  if (!waiting_.empty()) {
    place_blocks(ended.room / ended.sms);
  }
  if (ended.kernel->unplaced_blocks == 0 && ended.kernel->running_blocks == 0) {
    finish(*ended.kernel);
  }
}

void context::finish(operation& kernel) {
  kernel.done();  // first, since a kernel that follows it keeps the GPU
  if (--kernels_ == 0) {
    slicer_->release();
  }
}

}  // namespace cotenant::analysis::simulation
