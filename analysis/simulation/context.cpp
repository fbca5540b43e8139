#include "analysis/simulation/context.hpp"

#include <algorithm>

namespace cotenant::analysis::simulation {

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
  clock_.after(kernel.gap_ns + hindrance_ns(kernel), [this, &kernel] { enqueue(kernel); });
  clients_[kernel.worker].launched_ns = clock_.now_ns();
}

/// What the other clients add to the gap before a kernel.
double context::hindrance_ns(const operation& kernel) const {
  // All clients' kernels pass through one front end, where each recent one is in the way.
  constexpr double recent_ns = 6000;
  constexpr double in_the_way_ns = 550;
  // A kernel that passes others waits for their blocks to drain, which a busy memory draws out.
  constexpr double draining_ns = 8000;
  double delay_ns = 0;
  for (const client& each : clients_) {
    if (&each != &clients_[kernel.worker] && clock_.now_ns() - each.launched_ns < recent_ns) {
      delay_ns += in_the_way_ns;
    }
  }
  if (!is_low(&kernel) && !waiting_.empty() && is_low(waiting_.back())) {
    const double others = memory_.demand_of_others(kernel.worker);
    delay_ns += draining_ns * others * others;
  }
  return delay_ns;
}

bool context::is_low(const operation* kernel) const {
  return clients_[kernel->worker].low_priority;
}

void context::enqueue(operation& kernel) {
  kernel.unplaced_blocks = kernel.plan->blocks;
  const auto first_low = std::ranges::find_if(waiting_, std::bind_front(&context::is_low, this));
  waiting_.insert(is_low(&kernel) ? waiting_.end() : first_low, &kernel);
  place_blocks();
}

void context::place_blocks() {
  constexpr double rounding = 1e-6;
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
        start(*kernel, place, blocks);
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
  owner.room -= sign * placed.room;
  owner.held += sign * placed.room;
  memory_.add_demand(placed.kernel->worker, sign * placed.demand);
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
  return blocks >= wanted ? 1 : std::max(blocks / wanted, owner.memory.least_time);
}

void context::start(operation& kernel, zone& place, std::int64_t blocks) {
  const step& plan = *kernel.plan;
  const memory_traits& traits = clients_[kernel.worker].memory;
  const double time_share = time_share_of(kernel);
  const double slowdown =
      memory_.slowdown_of(kernel.worker, traits.sensitivity,
                          plan.bandwidth * plan.blocks_at_once(traits.sms), place.is_shared);
  if (kernel.unplaced_blocks == plan.blocks) {
    kernel.started_ns = events_->now_ns();
  }
  kernel.unplaced_blocks -= blocks;
  if (ended_waves_.empty()) {
    ended_waves_.push_back(waves_.size());
    waves_.emplace_back();
  }
  const std::size_t number = ended_waves_.back();
  ended_waves_.pop_back();
  const auto count = static_cast<double>(blocks);
  waves_[number] = {&kernel, &place, blocks, count / plan.blocks_per_sm,
                    count * plan.bandwidth / time_share};
  occupy(waves_[number], 1);
  clock_.after(plan.run_ns / plan.waves * kernel.pace * time_share * slowdown,
               [this, number] { end(number); });
}

void context::end(std::size_t number) {
  const wave ended = waves_[number];
  ended_waves_.push_back(number);
  occupy(ended, -1);
  if (!waiting_.empty()) {
    place_blocks();
  }
  if (ended.kernel->unplaced_blocks == 0 && ended.kernel->running_blocks == 0) {
    ended.kernel->done();  // first, since a kernel that follows it keeps the GPU
    if (--kernels_ == 0) {
      slicer_->release();
    }
  }
}

}  // namespace cotenant::analysis::simulation
